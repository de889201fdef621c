"""The random bytes with which a store's hashes of texts from the environment are salted."""

import secrets
from contextlib import suppress

from lowbudget.store.files import unique_name, write_whole
from lowbudget.store.runs import Store


def salt_of(store: Store, create: bool = True) -> bytes:
    """The first command that asks makes it. Renaming a folder lets only one of several win, on any system."""
    path = store.root / "salt" / "salt"
    if not path.exists():
        if not create:
            return b""
        draft = store.root / f".{unique_name()}.salt" / path.name
        write_whole(draft, secrets.token_hex(16).encode())
        with suppress(OSError):
            draft.parent.rename(path.parent)
        with suppress(FileNotFoundError):
            draft.unlink()
            draft.parent.rmdir()
    return path.read_bytes()
