"""The files and folders to which a question is limited."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    paths: tuple[str, ...] = ()
    """Each starts with documents/ or tables/. With none, there is no limit."""

    def __bool__(self) -> bool:
        return bool(self.paths)

    def has(self, path: str) -> bool:
        """Tells whether a file is in. An e-mail brings its attachments, as a folder brings its files."""
        return not self.paths or any(f"{path}/".startswith(f"{own.rstrip('/')}/") for own in self.paths)

    def has_document(self, source: str) -> bool:
        return self.has(f"documents/{source}")


EVERYTHING = Scope()
