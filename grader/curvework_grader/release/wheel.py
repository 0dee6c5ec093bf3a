"""The student library as a wheel, made from the installed copy."""

import base64
import hashlib
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import curvework

from ..files import digest, read_folder
from .archives import zipped

STUDENT_EXTRA = re.compile(r"""(?:;| and) *extra == ['"]student['"]$""")
LAB_EXTRA = re.compile(r"""extra == ['"]lab['"]$""")


class Wheel(NamedTuple):
    name: str
    content: bytes


def library_wheel() -> Wheel:
    """A build tool needs the network, and an installed copy has no project to build."""
    staff = metadata.distribution("curvework")
    files = {f"curvework/{name}": content for name, content in read_folder(Path(curvework.__path__[0])).items()}
    needs = [STUDENT_EXTRA.sub("", each) for each in staff.requires or () if STUDENT_EXTRA.search(each)]
    needs += filter(LAB_EXTRA.search, staff.requires or ())
    version = f"{staff.version}+kit{digest(files, needs)[:8]}"  # pip replaces a package only if its version differs
    headers = [
        "Metadata-Version: 2.1",
        "Name: curvework",
        f"Version: {version}",
        "Summary: The student library of the curvework course",
        f"Requires-Python: {staff.metadata['Requires-Python']}",
        "Provides-Extra: lab",
        *(f"Requires-Dist: {each}" for each in needs),
    ]
    info = f"curvework-{version}.dist-info"
    files[f"{info}/METADATA"] = "".join(f"{header}\n" for header in headers).encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: curvework\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [f"{name},sha256={_checksum(content)},{len(content)}\n" for name, content in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return Wheel(f"curvework-{version}-py3-none-any.whl", zipped(files))


def _checksum(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
