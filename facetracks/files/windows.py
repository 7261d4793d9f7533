"""Names that Windows keeps for itself."""

import re

# No Windows opens a file or folder that is called just this. Before Windows 11, one that begins so fails too.
DEVICE_NAME = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³]|conin\$|conout\$) *(?:\.|$)", re.IGNORECASE)
