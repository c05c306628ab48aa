"""Where the workflow's own files are."""

from pathlib import Path

# In a checkout the files under ``bundle`` are links to the repository's; in a wheel, copies.
WORKFLOW = (Path(__file__).parents[1] / "bundle" / "Snakefile").resolve().parent


def built_in_studies() -> dict[str, Path]:
    """Each built-in study's file, by name."""
    return {path.stem: path for path in sorted((WORKFLOW / "config" / "studies").glob("*.yaml"))}
