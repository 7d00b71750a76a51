"""Masking keys, tokens, passwords, card numbers and seed phrases before anything is stored."""

import re
from functools import cache
from importlib import import_module
from itertools import groupby

MASK = "[secret]"

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[^-]|-(?!----END)){0,20000}?"
    r"(?:-----END [A-Z0-9 ]{0,40}PRIVATE KEY(?: BLOCK)?-----|(?=-----BEGIN )|\Z)"
)

# The vendors' formats come from these plugins of detect-secrets, and from the list below where it has none.
_PLUGINS = (
    "artifactory aws azure_storage_key cloudant discord ibm_cloud_iam mailchimp softlayer square_oauth twilio"
)
_TOKEN = re.compile(
    r"""(?<![A-Za-z0-9])(?:
        sk-[A-Za-z0-9_-]{20,} | [srp]k_(?:live|test)_[A-Za-z0-9]{10,} | whsec_[A-Za-z0-9]{16,}
      | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | glpat-[\w-]{16,}
      | xox[a-z]-[A-Za-z0-9-]{10,} | xapp-[A-Za-z0-9-]{10,} | LTAI[A-Za-z0-9]{12,} | AKID[A-Za-z0-9]{20,}
      | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,} | AGE-SECRET-KEY-1\w{50,} | hvs\.[\w-]{24,}
      | (?:hf|gsk|npm|r8|dop_v1|shpat|ntn|lin_api|sbp)_[A-Za-z0-9]{20,} | (?:pypi|xai|pplx|tvly)-[\w-]{24,}
      | SG\.[\w-]{16,64}\.[\w-]{16,} | eyJ[\w-]{8,2000}\.eyJ[\w-]{4,8000}\.[\w-]* | \d{6,12}:AA[\w-]{30,}
      | hooks\.slack\.com/services/[\w/]{20,} | discord(?:app)?\.com/api/webhooks/[\w/-]{20,}
    )""",
    re.VERBOSE | re.ASCII,
)
_LONG_RUN = re.compile(r"[!-~]{20}")
_RANDOM_RUN = re.compile(r"(?<![\w+-])(?=[\w+-]{0,60}?\d)(?=[\w+-]{0,60}?[A-Za-z])[A-Za-z0-9+]{20}", re.ASCII)

_PASSWORD = r"pass(?:word|wd|phrase|code)|pwd|(?<=[_.-])pass|(?<![a-z])pw|密[码碼]|口令"
_KEY = r"""(?:api|access|account|private|secret|signing|encryption|master|licen[cs]e|app|auth)[ _-]?key
    |secret|token|credentials?|[密秘私][钥鑰]|令牌"""
# Each of these patterns ends in the value, with its quotation marks if it has any.
_VALUE = r"""(?P<value>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[“「『‘][^”」』’\n]{1,200}[”」』’]|`[^`\n]{1,200}`
    |(?:(?![;,"'`]|&\w+=)[!-~]){1,2000}+)"""
_LABELLED = re.compile(
    rf"""(?:(?P<password>{_PASSWORD})|{_KEY}|(?<![a-z])sig(?==))(?:[_-](?:base|prod|dev|value|\d))?["']?
        (?P<link>[ \t]{{0,3}}(?:=>|:=|=(?!=)|[:：])
            |(?:\ (?:for|to|of|on)(?:\ [\w.'-]+){{1,3}})?\ (?:is|was):?(?=\ )
            |\ ?(?:是|为|為|改成)[:：]?|(?<=[^\x00-\x7f]))[ \t]{{0,3}}{_VALUE}""",
    re.VERBOSE | re.IGNORECASE,
)
_ARGUMENT = re.compile(
    rf"""(?:(?P<password>(?<!\S)--(?:[a-z]+-)?pass(?:word|wd|phrase)?[ =]|\bsshpass\ -p\ ?
            |\b(?:mysql\w*|mariadb)\b[^\n|;]{{0,120}}?\ -p(?=\S)|\bredis-cli\b[^\n|;]{{0,120}}?\ -a\x20
            |\b(?:docker|podman)\ login\b[^\n|;]{{0,120}}?\ -p\x20|\bidentified\ by\x20
            |\bcurl\b[^\n|;]{{0,400}}?\ (?:-u\ ?|--user[ =])["']?[^\s:]{{0,100}}:)
        |(?<!\S)--(?:[a-z]+-)?(?:token|secret|api-?key)[ =]
        |\bbearer\x20|\bauthorization:\ ?(?:basic|token)\x20
        )(?P<link>){_VALUE}""",
    re.VERBOSE | re.IGNORECASE,
)
_LABEL_HINT = re.compile(
    "bearer|authoriz|key|secret|token|pass|pw|cred|sig=|curl|sql|maria|redis|login|identified|密|令|[秘私][钥鑰]"
)
_NO_SECRET = re.compile(
    r"""[$%<{\[(]\D.* | .*[(\[].* | [*x.•…]+ | -.*
      | (?:[/~]|\.\.?/|https?://).* | [A-Z]+(?:_[A-Z]+)+ | (?i:your|my)[_-].*
      | (?i:str|string|int|bool|none|null|nil|true|false|undefined|required|optional|text)
      | [A-Za-z_]+(?:\.[A-Za-z_]+)+ | (?i:\w*(?:password|passwd|pwd|token|secret|key))""",
    re.VERBOSE,
)
_IN_A_URL = re.compile(r"(://[^\s:/@]{0,100}:)[^\s@/]{3,200}(?=@)")
_HEX = re.compile(r"(?<![\w/.-])(?:0x)?[0-9a-f]{32,512}(?![\w/-])", re.IGNORECASE | re.ASCII)
_KEY_OR_HASH = re.compile(
    r"(key|secret|token|wallet|hmac|[钥鑰]|令牌)|sha|md5|hash|digest|checksum|commit|\btx|transaction|public|\bid\b|哈希"
)
_CARD = re.compile(
    r"(?<![\w.+/=#-])(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|3[457]\d\d|6[025]\d\d)([ -]?)"
    r"(?:\d{4}\1\d{4}\1\d{4}(?:\1\d{3})??|\d{6}\1\d{5})(?![\w/-]|\.\d)",
    re.ASCII,
)
_CLASSES = b"".join(
    b"a" if byte.isalpha() else b"0" if byte.isdigit() else b" " if byte in b" \t\r\n,.)" else b"!"
    for byte in (bytes([number]) for number in range(256))
)
_SEED_WORDS = 12
_TWELVE_SHORT_WORDS = re.compile(r"(?<![A-Za-z])(?:[A-Za-z]{3,8}+[\s,\d.)]{1,8}+){11,}+(?:[A-Za-z]{3,8}\b)?")


def mask_secrets(text: str) -> str:
    if _LONG_RUN.search(text):
        text = _HEX.sub(_hex_key, _TOKEN.sub(MASK, text))
        for pattern in _vendor_patterns() if _RANDOM_RUN.search(text) else ():
            text = pattern.sub(_vendor_key, text)
    if "PRIVATE KEY" in text:
        text = _PRIVATE_KEY.sub(MASK, text)
    if "://" in text:
        text = _IN_A_URL.sub(rf"\1{MASK}", text)
    if _LABEL_HINT.search(text.lower()):
        text = _LABELLED.sub(_labelled, _ARGUMENT.sub(_labelled, text))
    # A look at the classes of its bytes is several times quicker than either pattern.
    shape = text.encode(errors="replace").translate(_CLASSES)
    if b"0000" in shape:
        text = _CARD.sub(_card, text)
    if _may_hold_twelve_short_words(shape):
        text = _TWELVE_SHORT_WORDS.sub(_seed_phrase, text)
    return text


def _may_hold_twelve_short_words(shape: bytes) -> bool:
    stretches = shape.replace(b" aa ", b"!").replace(b" a ", b"!").replace(b"a" * 9, b"!").split(b"!")
    return any(len(stretch) >= 4 * _SEED_WORDS - 1 for stretch in stretches)


def _labelled(found: re.Match[str]) -> str:
    written, link = found["value"], found["link"].strip()
    is_quoted = written[0] in "\"'“「『‘`" and len(written) > 2
    value = written[1:-1] if is_quoted else written.rstrip(".?:)}")
    looks_random = bool(re.search(r"\d|[!@#$%^&*][A-Za-z]|[a-z][A-Z].*[a-z][A-Z].*[a-z][A-Z]", value))
    if found["password"]:
        # "The password is wrong" is prose. After = or a flag, or in quotes, any word is the password.
        is_assigned = is_quoted or found.re is _ARGUMENT or found["link"] == "="
        ends_the_line = link in (":", "：") and not found.string[found.end() : found.end() + 1].strip("\r\n")
        is_secret = len(value) >= 4 and (is_assigned or looks_random or (ends_the_line and len(value) >= 10))
    else:
        is_secret = len(value) >= (12 if value.isdigit() else 6) and (
            looks_random or (is_quoted and len(value) > 15)
        )
    if not is_secret or (
        _NO_SECRET.fullmatch(value) and not (is_quoted and looks_random and value[0].isalnum())
    ):
        return found[0]
    return found.string[found.start() : found.start("value")] + written.replace(value, MASK, 1)


def _hex_key(found: re.Match[str]) -> str:
    """A key and a hash look alike, so the nearest word before it decides."""
    before = found.string[max(0, found.start() - 60) : found.start()].lower()
    cues = _KEY_OR_HASH.findall(before)
    is_key = bool(cues[-1]) and "public" not in before if cues else len(found[0]) == 66
    return MASK if is_key else found[0]


@cache
def _vendor_patterns() -> list[re.Pattern[str]]:
    modules = [import_module(f"detect_secrets.plugins.{name}") for name in _PLUGINS.split()]
    return [
        pattern
        for module in modules
        for plugin in vars(module).values()
        if isinstance(plugin, type) and plugin.__module__ == module.__name__
        for pattern in getattr(plugin, "denylist", ())
    ]


def _vendor_key(found: re.Match[str]) -> str:
    secret = max(filter(None, found.groups()), key=len, default=found[0]).strip("\"'=: \n")
    start = found.start() + found[0].find(secret)
    # Part of a longer run, such as a picture in Base64 or a package's checksum, is no key.
    is_part = start and (found.string[start - 1].isalnum() or found.string[start - 1] in "+/-")
    return found[0] if is_part else found[0].replace(secret, MASK)


def _card(found: re.Match[str]) -> str:
    digits = [int(digit) for digit in reversed(found[0]) if digit.isdigit()]
    luhn = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return found[0] if luhn % 10 else MASK


@cache
def _seed_words() -> frozenset[str]:
    from mnemonic import Mnemonic

    return frozenset(Mnemonic("english").wordlist)


def _seed_phrase(found: re.Match[str]) -> str:
    """Twelve words in a row from the BIP 39 list. It lacks "the" and "and", so prose never has them."""
    text, words = found[0], re.finditer("[A-Za-z]+", found[0])
    runs = [list(run) for listed, run in groupby(words, lambda w: w[0].lower() in _seed_words()) if listed]
    for run in reversed(runs):
        if len(run) >= _SEED_WORDS:
            text = text[: run[0].start()] + MASK + text[run[-1].end() :]
    return text
