"""The files and folders to which a question is limited."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    chosen: tuple[str, ...] = ()
    """What the asker picked, each under documents/ or tables/. Nothing else is consulted, not even a service."""
    named: tuple[str, ...] = ()
    """Those of its files that the question names."""

    @property
    def paths(self) -> tuple[str, ...]:
        """With none, there is no limit."""
        return self.named or self.chosen

    def __bool__(self) -> bool:
        return bool(self.paths)

    def has(self, path: str) -> bool:
        """Tells whether a file is in. An e-mail brings its attachments, as a folder brings its files."""
        return not self.paths or any(f"{path}/".startswith(f"{own.rstrip('/')}/") for own in self.paths)

    def has_any(self, part: str) -> bool:
        return not self.paths or any(path.startswith(f"{part}/") for path in self.paths)

    def has_document(self, source: str) -> bool:
        return self.has(f"documents/{source}")


EVERYTHING = Scope()
