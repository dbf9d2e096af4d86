"""Running suites in Great Expectations, and writing its Data Docs."""

import re
import shutil
from collections.abc import Iterable
from pathlib import Path

import great_expectations as gx
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.metadata_types import FailureSeverity

from gesture_models.dataset.validation.checks import Check, Suite

# Data Docs load scripts, styles and a usage-counting logo from the web. Ours must open with no network.
_REMOTE = re.compile(r"<script\b.*?</script>|<(?:link|img)\b[^>]*>|@import[^;]*;|url\([^)]*\)", re.DOTALL)
_STYLE = """<style>body{font:15px system-ui,sans-serif;max-width:70rem;margin:auto;padding:1rem}
table{border-collapse:collapse;width:100%}td,th{border-bottom:1px solid #ddd;padding:.4rem;text-align:left}
.modal,footer,button,nav,.btn,.btn-group,.nav,.card{display:none}.badge{background:#eee;padding:0 .3em}
.text-success::before{content:"\\2713  passed";color:green}
.text-danger::before{content:"\\2717  failed";color:red}
</style></head>"""


def run_suites(suites: Iterable[Suite], docs: Path) -> list[Check]:
    """Returns the checks that failed."""
    site = {
        "class_name": "SiteBuilder",
        "show_how_to_buttons": False,
        "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(docs)},
        "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
    }
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        data_docs_sites={"checks": site},
        analytics_enabled=False,
        progress_bars=ProgressBarsConfig(globally=False),
    )
    context = gx.get_context(mode="ephemeral", project_config=config)
    tables = context.data_sources.add_pandas("manifest")
    failed = []
    for suite in suites:
        for index, check in enumerate(suite.checks):
            check.expectation.meta = {"check": index}
            check.expectation.severity = FailureSeverity.CRITICAL if check.stops else FailureSeverity.WARNING
        expectations = gx.ExpectationSuite(suite.name, [check.expectation for check in suite.checks])
        batch = tables.add_dataframe_asset(suite.name).add_batch_definition_whole_dataframe("all")
        definition = gx.ValidationDefinition(
            name=suite.name, data=batch, suite=context.suites.add(expectations)
        )
        outcome = context.validation_definitions.add(definition).run(
            batch_parameters={"dataframe": suite.table}, run_id=gx.RunIdentifier(suite.name)
        )
        unmet = [result.expectation_config for result in outcome.results if not result.success]
        indices = sorted(expectation.meta["check"] for expectation in unmet if expectation)
        failed += [suite.checks[index] for index in indices]
    context.build_data_docs()
    shutil.rmtree(docs / "static", ignore_errors=True)
    for page in docs.rglob("*.html"):
        html = _REMOTE.sub("", page.read_text(encoding="utf-8")).replace("</head>", _STYLE, 1)
        links = "".join(
            f'<li><a href="{other.relative_to(docs).as_posix()}">{other.parts[len(docs.parts) + 1]}</a></li>'
            for other in sorted(docs.glob("validations/**/*.html"))
        )
        if page.parent == docs:
            # The index's own table is drawn by one of those scripts.
            html = f"<!doctype html><head><meta charset=utf-8>{_STYLE}<h1>Data Docs</h1><ul>{links}</ul>"
        page.write_text(html, encoding="utf-8")
    return failed
