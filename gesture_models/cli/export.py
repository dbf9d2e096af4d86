"""Taking a model out of the registry."""

from pathlib import Path

import click

from gesture_models.cli.arguments import opened_version, unused
from gesture_models.errors import GestureError


@click.command()
@click.argument("model")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--litert", is_flag=True, help="Also write model.tflite. Needs the platform extra.")
def export(model: str, folder: Path, litert: bool) -> None:
    """Write MODEL to DIR as a bundle that needs no registry."""
    from gesture_models.runtime.bundle import Bundle
    from gesture_models.runtime.store.lookup import locate

    bundle, converted = Bundle.open(locate(model)[0]), None
    unused(folder)
    if litert:
        from gesture_models.export.litert import to_litert
        from gesture_models.registry.warm_start import stored_network

        with opened_version(model, reading=True) as (store, version):
            bundle, network = store.bundle(version), stored_network(store, version)
        if network is None:
            raise GestureError(f"{bundle.spec.architecture} is not a Keras network, so it has no LiteRT form")
        recipe, stored = network
        converted = to_litert(recipe.typed_options, stored.weights, bundle)
    bundle.copy_to(folder)
    if converted:
        (folder / "model.tflite").write_bytes(converted)
    click.echo(folder)


COMMANDS = (export,)
