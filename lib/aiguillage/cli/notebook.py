import shutil
from importlib.util import find_spec

import click

from aiguillage.settings import bundled_dir, home_dir
from aiguillage.system.files import ensure_dir, storing


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def command(options: tuple[str, ...]) -> None:
    """Open JupyterLab on your own copies of the notebooks. OPTIONS go to JupyterLab."""
    if find_spec("jupyterlab") is None:
        raise click.ClickException("JupyterLab is not installed. Run: pip install jupyterlab")
    from jupyterlab.labapp import main

    folder = ensure_dir(home_dir() / "notebooks")
    for notebook in (bundled_dir() / "notebooks").glob("*.ipynb"):
        if not (folder / notebook.name).exists():
            with storing(folder):
                shutil.copyfile(notebook, folder / notebook.name)
    offline = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    main(
        ["--ip=127.0.0.1", f"--ServerApp.root_dir={folder}", "--LabApp.extension_manager=readonly", *offline, *options]
    )
