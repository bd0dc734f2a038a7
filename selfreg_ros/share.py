"""Where the shipped worlds, launch files and parameter files are."""

from pathlib import Path


def share_dir() -> Path:
    """The folder that holds `worlds/`, `launch/` and `config/`, in a checkout or an install."""
    package = Path(__file__).resolve().parent
    candidates = [package.parent, *(prefix / "share" / package.name for prefix in package.parents)]
    for folder in candidates:
        if (folder / "package.xml").is_file():
            return folder
    raise FileNotFoundError(f"no share/{package.name} above {package}: reinstall the package")
