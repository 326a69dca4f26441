"""Constants of the first release that nothing here uses any more. Their old modules forward to them."""

import re

CODE_PAGES = ["cp1252", "cp1251", "cp1250", "gb18030", "big5", "cp932", "cp949", "mac_roman"]
WESTERN = frozenset("§°±²³µ·½×€£©®–—‘’‚“”„…•«»¿¡ºª\xa0ÀÁÂÃÄÅÇÈÉÊÍÎÑÓÔÕÖØÚÜßàáâãäåæçèéêëìíîïñòóôõöøùúûüœ")
SECTIONS = {
    "logs": "Logs and leftovers, to the archive",
    "procedures": "Procedures, to a note",
    "lasting": "Lasting facts, out of the prompt and into a note (check these)",
    "merges": "Merged; this wording goes to the archive",
    "transfers": "To the other file",
}
OLD_PATH = re.compile(r"(?:Moved notes.*?: read|Old task logs were moved to) (.+?[/\\]moved[/\\]([\w-]+\.md))")
