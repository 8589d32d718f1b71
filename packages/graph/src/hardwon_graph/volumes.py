"""Whether a file lies on a network file system, where SQLite's write-ahead log is not safe.

The log's index is shared memory, which two machines cannot share and some mounts do not offer.
"""

import os
import re
import sys

_NETWORK = frozenset({
    "nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "afs", "9p", "ceph", "ceph-fuse", "glusterfs",
    "lustre", "gpfs", "beegfs", "panfs", "sshfs", "rclone", "s3fs", "gcsfuse", "davfs", "webdav",
    "vboxsf", "virtiofs", "drvfs", "gfs2", "ocfs2",
})  # fmt: skip
_LINUX_MOUNTS = "/proc/self/mounts"
_MOUNT_SECONDS = 0.3
_REMOTE_DRIVE = 4  # Windows' DRIVE_REMOTE


def network_kind(path: str) -> str:
    """The kind of network file system that holds `path`, such as "nfs4". "" for a local one."""
    path = os.path.realpath(path)
    if sys.platform == "win32":
        import ctypes

        drive = os.path.splitdrive(path)[0]
        return "smb" if ctypes.windll.kernel32.GetDriveTypeW(f"{drive}\\") == _REMOTE_DRIVE else ""
    # Of two mounts on one folder, the later hides the earlier.
    above = {at: kind for at, kind in _mounts() if f"{path}/".startswith(at.rstrip("/") + "/")}
    kind = above[max(above, key=len)].removeprefix("fuse.") if above else ""
    return kind if kind in _NETWORK else ""


def _mounts() -> list[tuple[str, str]]:
    """Each mount's folder and kind. None where the system does not say."""
    try:
        with open(_LINUX_MOUNTS, "rb") as file:
            lines = [os.fsdecode(line).split(" ") for line in file]
    except OSError:  # macOS and the BSDs print "SOURCE on FOLDER (KIND, OPTIONS)"
        return re.findall(r" on (/.*) \((\w+)", _printed_mounts())
    return [(at.replace(r"\040", " "), kind) for _, at, kind, *_ in lines]


def _printed_mounts() -> str:
    import subprocess

    try:
        done = subprocess.run(["/sbin/mount"], capture_output=True, timeout=_MOUNT_SECONDS)
    except (OSError, subprocess.SubprocessError):
        return ""
    return os.fsdecode(done.stdout)
