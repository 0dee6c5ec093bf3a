"""The library as a wheel, and zip files that have the same bytes whenever they have the same contents."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Mapping
from datetime import datetime
from importlib import metadata
from pathlib import Path

import curvework

from ..files import digest, read_folder

STUDENT_EXTRA = re.compile(r"""(?:;| and) *extra == ['"]student['"]$""")


def zipped(files: Mapping[str, bytes], dated: datetime = datetime(2020, 1, 1)) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, dated.timetuple()[:6])
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # an ordinary Unix file, wherever it is made
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def library_wheel() -> tuple[str, bytes]:
    """The wheel's name and bytes. A build tool needs the network, and an installed copy has no project to build."""
    staff = metadata.distribution("curvework")
    files = {f"curvework/{name}": content for name, content in read_folder(Path(curvework.__path__[0])).items()}
    needs = [STUDENT_EXTRA.sub("", each) for each in staff.requires or () if STUDENT_EXTRA.search(each)]
    version = f"{staff.version}+kit{digest(files, needs)[:8]}"  # pip replaces a package only if its version differs
    headers = [
        "Metadata-Version: 2.1",
        "Name: curvework",
        f"Version: {version}",
        "Summary: The student library of the curvework course",
        f"Requires-Python: {staff.metadata['Requires-Python']}",
        *(f"Requires-Dist: {each}" for each in needs),
    ]
    info = f"curvework-{version}.dist-info"
    files[f"{info}/METADATA"] = "".join(f"{header}\n" for header in headers).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: curvework\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f"{name},sha256={_checksum(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"curvework-{version}-py3-none-any.whl", zipped(files)


def _checksum(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
