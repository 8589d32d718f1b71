"""SHA-256, for processes that are over in a few milliseconds.

`hashlib` loads OpenSSL, which costs a hook more than its write. Python's own implementation loads
at once, but it is private, and some builds, such as those for FIPS, leave it out.
"""

import sys

TYPE_CHECKING = False  # `typing` is slow to import too
if TYPE_CHECKING:
    from hashlib import sha256
else:
    try:
        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except (ImportError, AttributeError):
        from hashlib import sha256


def digest(data: bytes) -> bytes:
    return sha256(data).digest()
