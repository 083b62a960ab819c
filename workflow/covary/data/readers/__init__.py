"""One reader per family of file formats. Each is imported when it is first needed."""

from importlib import import_module
from pathlib import Path

from covary.data.limits import MAX_COLUMNS, MAX_FILE_BYTES, check_size
from covary.data.readers.stored import DataFile, no_rows
from covary.errors import CovaryError, suggest
from covary.spec.dataset import Reading

_FAMILIES = {
    "delimited": (".csv", ".tsv", ".txt", ".tab", ".dat"),
    "workbook": (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    "labelled": (".sav", ".zsav", ".dta", ".sas7bdat"),
    "parquet": (".parquet",),
}
READERS = {ending: family for family, endings in _FAMILIES.items() for ending in endings}


def open_file(path: Path, name: str, options: Reading) -> DataFile:
    """`name` is the path as the spec gives it. An error without a location belongs to the spec."""
    try:
        if not path.is_file():
            raise _absent(path, name)
        if path.suffix.lower() not in READERS:
            raise CovaryError(f'"{name}" is not a kind of file that Covary reads. Save it as: {" ".join(READERS)}')
        size = path.stat().st_size
        check_size(name, size, MAX_FILE_BYTES, "bytes")
        if not size:
            raise no_rows(name)
        file: DataFile = import_module(f"{__name__}.{READERS[path.suffix.lower()]}").Reader(path, name, options)
    except OSError as error:
        raise CovaryError(f'"{name}" cannot be opened ({error.strerror}). Close any program that uses it.') from None
    check_size(name, len(file.headings), MAX_COLUMNS, "columns")
    return file


def _absent(path: Path, name: str) -> CovaryError:
    beside = sorted(other.name for other in path.parent.glob("*") if other.suffix.lower() in READERS)
    hint = f" {suggest(path.name, beside)}" if beside else ""
    return CovaryError(f'There is no file "{name}". Put it there, or give its path from the project\'s folder.{hint}')
