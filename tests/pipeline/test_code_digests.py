import grimp

from gesture_models.pipeline.code_digests import PACKAGE, files_of, imports_of


def file_of(module):
    path = module.removeprefix("gesture_models").strip(".").replace(".", "/")
    return f"{path}.py" if (PACKAGE / f"{path}.py").exists() else f"{path}/__init__.py".lstrip("/")


def test_every_import_is_followed():
    graph = grimp.build_graph("gesture_models", cache_dir=None)
    for module in graph.modules:
        imported = set(map(file_of, graph.find_modules_directly_imported_by(module))) - {"__init__.py"}
        assert imported <= set(imports_of(file_of(module))), module


def test_training_depends_on_what_it_runs_and_on_nothing_that_only_an_app_does():
    files = files_of("train")
    assert {"runtime/events/trigger.py", "features/tracks.py", "architectures/track_net.py"} <= files
    of_apps = ("runtime/events/stream.py", "runtime/events/keys.py", "serve", "registry/gate")
    assert not [name for name in files if name.startswith(of_apps)]


def test_rendering_depends_on_no_model_and_a_report_on_its_template():
    assert not [name for name in files_of("render") if name.startswith(("architectures", "dataset"))]
    assert "templates/model_card.md" in files_of("evaluate")
