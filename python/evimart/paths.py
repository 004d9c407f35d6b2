"""The locations of the dbt project and of a run's files."""

from pathlib import Path

from evimart.errors import InputError

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
# A wheel has the dbt project inside the package; a checkout has it at the repository root.
PROJECT_DIRECTORY = (
    PACKAGE_DIRECTORY / "project"
    if (PACKAGE_DIRECTORY / "project").is_dir()
    else PACKAGE_DIRECTORY.parents[1]
)


def get_results_path(output_directory: Path) -> Path:
    return output_directory / "results.duckdb"


def get_archive_directory(output_directory: Path) -> Path:
    """Return the directory that keeps replaced results."""
    return output_directory / "previous-results"


def get_work_directory(output_directory: Path) -> Path:
    return output_directory / ".evimart"


def ensure_work_directory(output_directory: Path) -> Path:
    """Create the private directory for locks, caches and temporary files, and return it."""
    try:
        return ensure_private_directory(get_work_directory(output_directory))
    except OSError as error:
        raise InputError(
            f"{output_directory} can't be written: {error.strerror}. "
            "Choose another directory with --out."
        ) from None


def ensure_private_directory(directory: Path) -> Path:
    """Create `directory` for patient rows: with mode 700, and ignored by git."""
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    (directory / ".gitignore").write_text("*\n")
    return directory
