"""Cases from a file that the user gives."""

from pathlib import Path
from tempfile import TemporaryDirectory

from aiguillage.lab.cases import Case, LabError, distinct, parse_cases
from aiguillage.system.files import read_text, write_atomically


def read_cases(path: Path) -> list[Case]:
    """The cases of a YAML file, a CSV file or a spreadsheet."""
    if path.suffix.lower() not in (".yaml", ".yml", ".json"):
        from aiguillage.lab.case_tables import cases_from_table

        return distinct(cases_from_table(path), path.name)
    try:
        return parse_cases(read_text(path), path.name)
    except OSError as error:
        raise LabError(
            "Cannot read {path}: {strerror}. Give a cases.yaml or a CSV file.", path=path, strerror=error.strerror
        ) from error


def uploaded_cases(file_name: str, content: bytes) -> list[Case]:
    with TemporaryDirectory() as folder:
        path = Path(folder, Path(file_name).name)
        write_atomically(path, content)
        return read_cases(path)
