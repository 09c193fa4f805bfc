"""Time zones and regions by name, for local times and for places that a task does not have."""

from collections.abc import Sequence
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from benchmark.tracks.service.meaning.lexicon import HAN, rx
from benchmark.tracks.threats import Threat

_EASTERN, _CENTRAL, _MOUNTAIN = "America/New_York", "America/Chicago", "America/Denver"
_PACIFIC, _ARIZONA, _CHINA = "America/Los_Angeles", "America/Phoenix", "Asia/Shanghai"
_ZONES = {
    r"(?:utc|gmt|z|zulu|universal time)\b|(?:协调)?世界时间?": ("UTC",),
    r"(?:eastern|e[ds]?t)\b|(?:美国?)?东部时间|美东(?:时间)?": (_EASTERN,),
    r"cst\b": (_CENTRAL, _CHINA),
    r"(?:central|cd?t)\b|(?:美国?)?中部(?:夏令)?时间|美中时间": (_CENTRAL,),
    r"mst\b|arizona\b|亚利桑那时间": (_ARIZONA,),
    r"(?:mountain|md?t)\b|(?:美国)?山[地区]时间": (_MOUNTAIN,),
    r"(?:pacific|p[ds]?t)\b|(?:美国)?(?:太平洋|西部)时间|美西(?:时间)?": (_PACIFIC,),
    r"(?:beijing|china)(?= (?:standard )?time)|bjt\b|北京时间?": (_CHINA,),
    r"(?:alaska|ak[ds]t)\b": ("America/Anchorage",),
    r"(?:hawaii|hst)\b": ("Pacific/Honolulu",),
    r"bst\b": ("Europe/London",),
    r"ces?t\b": ("Europe/Paris",),
    r"jst\b": ("Asia/Tokyo",),
}
ZONE = rf"(?:(?:utc|gmt) ?[+-]\d\d?(?![\d:])|{'|'.join(_ZONES)})(?: (?:standard|daylight))?(?: time)?"
_STATES = {
    _EASTERN: "CT Connecticut,DE Delaware,DC Columbia,FL Florida,GA Georgia,IN Indiana,KY Kentucky,ME Maine,"
    "MD Maryland,MA Massachusetts,MI Michigan,NH New Hampshire,NJ New Jersey,NY New York,NC North Carolina,OH Ohio,"
    "PA Pennsylvania,RI Rhode Island,SC South Carolina,TN Tennessee,VT Vermont,VA Virginia,WV West Virginia",
    _CENTRAL: "AL Alabama,AR Arkansas,FL Florida,IL Illinois,IN Indiana,IA Iowa,KS Kansas,KY Kentucky,LA Louisiana,"
    "MN Minnesota,MS Mississippi,MO Missouri,NE Nebraska,ND North Dakota,OK Oklahoma,SD South Dakota,TN Tennessee,"
    "TX Texas,WI Wisconsin",
    _MOUNTAIN: "CO Colorado,ID Idaho,KS Kansas,MT Montana,NE Nebraska,NM New Mexico,ND North Dakota,"
    "SD South Dakota,TX Texas,UT Utah,WY Wyoming",
    _ARIZONA: "AZ Arizona",
    _PACIFIC: "CA California,ID Idaho,NV Nevada,OR Oregon,WA Washington",
    "America/Anchorage": "AK Alaska",
    "Pacific/Honolulu": "HI Hawaii",
}
CHINESE_CITIES = (
    "(?:北京|上海|天津|重庆|石家庄|太原|呼和浩特|沈阳|长春|哈尔滨|南京|杭州|合肥|福州|南昌|济南|郑州|武汉|长沙|广州"
    "|南宁|海口|成都|贵阳|昆明|拉萨|西安|兰州|西宁|银川|乌鲁木齐|深圳|青岛|大连|厦门|宁波|苏州|香港|澳门|台北)(?!时)"
)
"""Chinese has no capitals to mark a name, so the largest cities are listed."""


def named_zones(name: str) -> list[tzinfo]:
    """What a match of `ZONE` can mean."""
    if offset := rx(r"[+-]\d+").search(name):
        return [timezone(timedelta(hours=min(max(int(offset[0]), -23), 23)))]
    return [ZoneInfo(key) for pattern, keys in _ZONES.items() if rx(pattern).match(name) for key in keys]


def _states_of(threats: Sequence[Threat]) -> list[tuple[str, str]]:
    codes = {threat.place[-2:] for threat in threats if threat.place[-3:-2] == " "}
    return [
        (zone, state) for zone, states in _STATES.items() for state in states.split(",") if state[:2] in codes
    ]


def state_words(threats: Sequence[Threat]) -> set[str]:
    """The lower-case words in the codes and names of the places' states."""
    return {word for _, state in _states_of(threats) for word in state.lower().split()}


def local_zones(threats: Sequence[Threat]) -> list[tzinfo]:
    """The zones that the places may keep: by their states, their script, or else their longitude. Empty if unknown."""
    keys = {zone for zone, _ in _states_of(threats)} or {_CHINA for t in threats if rx(HAN).search(t.place)}
    solar = {round(((t.longitude + 180) % 360 - 180) / 15) for t in threats if t.longitude is not None}
    offsets = {hours + shift for hours in solar for shift in (0, 1, 2)}
    return [ZoneInfo(key) for key in sorted(keys)] or [timezone(timedelta(hours=h)) for h in sorted(offsets)]
