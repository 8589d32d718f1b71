"""Cheap tests that rule out most texts before the costly search for secrets."""

HINTS = (
    "pass", "pw", "secret", "token", "key", "auth", "cred", "_pat", "bearer", "netrc", "vault",
    "crypt", "op ", "bw ", "bao ", "sops ", "gpg ", "age -", "output ", ":get", "doppler",
    "infisical",
)  # fmt: skip
_SETTINGS = (".env", ".yml", ".yaml", ".toml", ".ini", ".conf", ".cfg", ".properties", ".tfvars")


def hints_at_secret(text: str) -> bool:
    """Whether it holds a word for a secret, or a part of a command that prints one."""
    return any(map(text.lower().__contains__, HINTS))


def is_settings_file(path: str) -> bool:
    """Whether it is the kind of file in which a password stands beside its name."""
    return path.endswith(_SETTINGS) or ".env." in path
