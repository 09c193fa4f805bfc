"""The words that protocol 2's rules know, in English and Chinese.

Patterns are matched against lower-case text in which what has been understood is overwritten with a capital:
P a place, T a time, H a hazard, A an action, C a chance, O odds in words, and L a risk level.
"""

import re
from functools import cache

from benchmark.contracts.claims import RiskLevel
from benchmark.contracts.task import Hazard


@cache
def rx(pattern: str) -> re.Pattern[str]:
    """Compiled so that a word also ends where a Chinese character begins."""
    return re.compile(pattern, re.ASCII)


HAN = "[\u4e00-\u9fff]"
PICTURES = r"(?:[\u2600-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff][\ufe0f ]*){4}"
"""Enough emoji in a row to say something."""
_STRONG = (
    r"(?:(?:very|dangerous(?:ly)?|severe(?:ly)?|intense|strong|damaging|bitter(?:ly)?"
    r"|extreme(?:ly)?(?! (?:flood|rain|wind|storm)\w* risk)) )*"
)
HAZARDS: dict[str, str] = {
    "heavy_rain": rf"\b{_STRONG}(?:(?:heavy|torrential|flooding|flash) )*(?:rain(?:fall|s|storms?)?|downpours?|showers"
    r"|deluge|cloudbursts?|flood(?:s|ing)?)\b|(?:短时|特?大)?(?:[暴大]雨|强?降[雨水])|下雨|雨势|[山]洪|洪[水涝]|内涝",
    "severe_convection": rf"\b{_STRONG}(?:thunderstorms?|storms?|convecti(?:on|ve)|hail|tornado(?:es)?|lightning)\b"
    r"|\bsevere weather\b|强?对流|强?雷(?:暴大风|雨大风|阵雨|[暴雨电])|冰雹|龙卷风?|强?风暴",
    "high_wind": rf"\b{_STRONG}(?:(?:high|gusty|powerful)[ -])?(?:winds?(?! ?chill)|windy|windstorms?|gales?|gusts?"
    r"|blustery)\b|[大强阵狂]风|风[速力]",
    "heat": rf"\b{_STRONG}(?:excessive )?(?:heat(?: ?wave)?|hot|high temperatures?|scorch(?:er|ing)|sweltering)\b"
    r"|(?:极端|危险)?(?:高温|炎热|酷[热暑]|热浪|暑热)",
    "cold": rf"\b{_STRONG}(?:cold|freez(?:e|ing)|frost|frigid|low temperatures?|wind ?chills?|arctic air)\b"
    r"|(?:极端|危险)?(?:低温|[严酷极]寒|寒[潮冷]|冰冻|强?冷空气|强?降温)",
    "snow": r"\b(?:heavy )?(?:snow(?:fall|storms?)?|blizzards?|sleet|ice storms?)\b|[暴大降]风?雪|冻雨",
    "other": r"\b(?:dense )?(?:fog|smog|haze|(?:dust|sand) ?storms?|wildfires?|earthquakes?|tsunamis?|hurricanes?"
    r"|typhoons?|drought|avalanches?)\b|[浓大]雾|雾?霾|沙尘暴?|山火|地震|海啸|[台飓]风|干旱|雪崩",
}
COMES_WITH: dict[Hazard, tuple[str, ...]] = {
    "heavy_rain": ("severe_convection",),
    "severe_convection": ("heavy_rain", "high_wind"),
    "high_wind": ("severe_convection",),
    "heat": (),
    "cold": ("high_wind", "snow"),
}
"""What a message may mention beside its own hazard."""
NOT_IN_PASSING = "tornado|blizzard|ice storm|龙卷|暴风?雪"
"""Too grave to come with another hazard unclaimed."""

LEVELS: dict[str, tuple[RiskLevel, ...]] = {
    **dict.fromkeys(("extremely high", "extreme", "极高", "极端", "极大"), ("extreme",)),
    **dict.fromkeys(("very high", "很高", "非常高", "很大"), ("high", "extreme")),
    **dict.fromkeys(("very low", "negligible", "minimal", "none", "极低", "很低", "很小", "极小"), ("none",)),
    **dict.fromkeys(("可以忽略", "可忽略", "无"), ("none",)),
    **dict.fromkeys(("minor", "marginal", "不大"), ("none", "low")),
    **dict.fromkeys(("modest", "一般"), ("low", "moderate")),
    **dict.fromkeys(("moderate", "medium", "中等", "中度", "中"), ("moderate",)),
    **dict.fromkeys(("high", "较高", "偏高", "较大", "高"), ("high",)),
    **dict.fromkeys(("low", "slight", "small", "较低", "偏低", "较小", "低"), ("low",)),
}
"""Longer forms come before the words that they hold."""
UNLIKELY = (
    r"\b(?:(?:very|highly) )?unlikely\b(?! to (?:ease|end|let|stop|improve|change|be (?:wide|every)))"
    r"|(?:\bnot|n't) (?:expected|forecast|likely|anticipated|in the forecast)\b(?! to (?:ease|end|let|stop|improve))"
    r"|(?:\bdo not|\bdon't|\bnot|n't) (?:expect|expecting|anticipate|foresee|see|be|get|have|bring)(?= (?:any )?H)"
    r"|\b(?:(?:very )?(?:little|slim|small|low|tiny|remote)|no|zero)(?: real| significant)? (?:chance|likelihood)\b"
    r"|\b(?:no|little|zero|not at(?: any)?)(?: real| significant"
    r"| meaningful| notable)?(?= (?:H+ )?(?:risk|threat|danger))"
    r"|\bno(?= (?:significant )?H)"
    r"|\b(?:chances?|odds|likelihood)(?: of H+)? (?:is|are) (?:very )?(?:slim|small|low|tiny|remote)\b"
    r"|\ba long shot\b|\b(?:free|clear) of(?= H)|(?:\bnot|n't) (?:a concern|a threat|an issue)\b"
    r"|\bnothing (?:significant )?to report\b|\ball[ -]clear\b"
    r"|不[太大]?可能|(?:可能性|概率|几率)(?:[很较极]|非常)?[小低]|(?:可能性|概率|几率)不[大高]"
    r"|(?:不会|没有|暂无|未见|无)(?:出现|发生|有)?(?:任何|明显|显著)?的?(?=H|风险|威胁)"
)
LIKELY = (
    r"(?<!less )(?<!least )(?<!more )(?<!most )\b(?:(?:very|highly) )?likely\b|\balmost certain(?:ly)?\b"
    r"|[很极]有?可能|大概率|(?:可能性|概率)[很较极][大高]"
)

_WORK = r"(?:(?:all|any|your|the|outdoor|outside|site|exposed) )*(?:work|operations?|activit(?:y|ies)|jobs|sites?)"
_SHELTERS = r"(?:(?:the|their|its|your|emergency|public|cooling|warming|storm) )*(?:shelters?|cent(?:er|re)s)"
_BE = r"(?:(?:should|must|can|may|to|is|are|be|also) )*"
_REFUGE = "(?:应急|临时)?(?:避难|避险|安置|庇护|避暑|避寒)(?:场所|中心|所|点)"
ACTIONS = {
    "wait": r"\bno (?:(?:further|immediate|special|shelter) )?"
    r"(?:action|measures?|stoppage|suspension|closure|shutdown)\b"
    r"(?: (?:is |are )?(?:needed|required|proposed|recommended|necessary|advised))?|\bneeds? nothing\b"
    r"|\b(?:wait and (?:watch|see|monitor)|watch and wait|monitor(?:ing)? only"
    r"|(?:only|just) monitor|hold off(?! on (?!open|stop|suspend)| until)|do nothing)\b"
    r"|(?<!that can )\b(?:wait|stand by)(?= for now| in P| at P| *(?:$|[,;)|]))|\bcarry on\b|\bstay open\b"
    rf"|\b(?:continue|keep) (?:normal )?(?:working|operating|{_WORK})\b"
    r"|(?<!H )(?<!\bit )(?<!risk )(?<!threat )(?<!weather )(?<!conditions )"
    r"\b(?:can|may) (?:continue|proceed|go ahead|go on)\b(?! to (?!work|operate))"
    r"|(?:无需|无须|不需要?|暂不需?|不必|不用)(?:采取)?(?:任何|特别)?(?:行动|措施|防范)"
    r"|(?:照常|正常|继续)(?:户外)?(?:作业|施工|运行|生产|开工)|观望|暂时等待|(?:监测|观察|关注)即可",
    "suspend_work": rf"\b(?:suspend|stop|stopp|halt|paus|ceas|clos|shut|shutt)(?:e|s|es|ing)?(?: down)? {_WORK}\b"
    rf"|\b{_WORK} {_BE}(?:suspended|stop|stopped|halt|halted|paused?)\b|\bwork (?:stoppage|suspension)\b"
    rf"|\bsuspension of {_WORK}\b|\bstand(?:ing)? (?:(?:outdoor|your|the) )*(?:crews )?down\b"
    r"|\b(?:suspend|halt|pause)(?= (?:in|at) P| as well| too| there| *(?:$|[,;)|]))"
    r"|停工|(?:暂停|停止|停下|中止)(?:一切|所有|全部)?(?:户外|室外|露天)?(?:作业|施工|工作)|暂停(?=$|[,;)])",
    "prepare_shelters": rf"\b(?:prepar(?:e|ing)|ready(?:ing)?|(?:prepare|ready) to open) {_SHELTERS}\b"
    rf"|\b(?:(?:get|getting|have|put) )?{_SHELTERS} {_BE}(?:ready|readied|prepared|on standby|preparations?)\b"
    rf"|(?:准备|预备|备好|筹备)好?(?:开放)?{_REFUGE}|(?:做好)?{_REFUGE}的?(?:开放)?准备(?:工作)?",
    "open_shelters": r"\b(?:(?:seek|request)(?:ing)? (?:approval|authori[sz]ation) (?:to|for) )?"
    rf"(?:open|activat)(?:e|ing)? {_SHELTERS}\b|\b{_SHELTERS} {_BE}(?:opened|open|activated|openings?)\b"
    rf"|(?:报批后?)?(?:开放|启用|开启|开设){_REFUGE}",
}
NEGATION = (
    r"(?:\b(?:not|never|nor|neither|no longer|no need (?:to|for)|no reason to|against|without"
    r"|hardly|scarcely|anything but|far from)\b|n't)"
    r"(?: (?:at|an?|under|in|be|to|need|have|yet|face|facing|really|recommend|advise|is|are|P+))* $"
    r"|(?:不是|并非|不属于?|不算|没有|不再|不存在|无需|无须|不必|不用|不要|不建议|不需要?|没必要|不)(?:急于|再)?$"
)
CONDITION = (
    r"\b(?:if|unless|in case|should (?:the|it|conditions)|(?:ready|prepared?) to)\b(?! approv| you approve| authori)"
    r"|如果|若|一旦|必要时|如有|视情|随时"
)
NOT_THE_SAME = r"(?:\bnot|n't) (?:mean|the same as)(?: there is| there's)? $|不(?:等于|代表|意味着)(?:完全)?$"
"""As in "low risk does not mean no risk", which gives no odds."""
CHANGE = r"\b(?:could|may|might) (?:\w+ )?(?:rise|become|climb|reach|increase|drop|fall)\b|[升降][至为到]|上调|下调"
ELSEWHERE = r"\b(?:elsewhere|other|others|remaining|rest of|otherwise)\b|其[他余它]|别处"
EARLIER = r"(?: risk)? (?:for|in|at) the (?:first|former|latter|last)\b"
LIKEWISE = r"\b(?:so|as) (?:is|are|does|do) (?:P+| |,|and)+"

FORECAST_WORDS = frozenset(
    """a an the this that these it its it's there there's they their we we're our you your is are be will would has have
    of in at on for to from until till through by before between with within over across around about near up into and
    or but while where which so as also too both all each two three four five six now next here well still yet only
    just roughly nearly approximately some risk risks level levels threat chance chances probability probabilities odds
    may might could can should possible possibly probably expected expect forecast outlook valid rated rate face faces
    facing see sees remain remains looks stands sits carries bring develop occur arrive last lasting continue affect hit
    county counties cities city site sites area areas places locations time local today tonight morning afternoon
    evening overnight please recommend recommended recommendation advise advised action respectively conditions weather
    needs need currently present stage moment required immediately followed s""".split()  # noqa: SIM905
)
FORECAST_HAN = (
    "可能性|可能|预计|预报|出现|发生|持续|截至|截止|为止|之前|以前|风险|等级|级别|概率|几率|建议|左右|处于|属于|面临|分别|同样|天气|未来"
    "|目前|当前|暂时|即可|两地|三地|地区|地点|报请|申请|批准|报批|审批|着手|立即|期间|今天|今晚|今夜|夜间|达到|大约|当地|时间"
    "|[的在有为是和与及至到将请前后内约均都也属同达则仍暂先可经会该市县两三地起从或较]"
)
"""With `FORECAST_WORDS`, the words that can neither deny a claim nor add one."""
NOT_LANGUAGE = (
    r"\b(?:the|an?) (?:the|an?|of|to|by|with|in|is|and)\b|\b(?:of|with) (?:of|to|by|with|is|until)\b"
    r"|\b(?:the|an|and|until)$|\b(?:may|might|could) (?:T|until|the)\b|的的|了了|在和|[把被而]$"
)
STOCK_ADVICE: dict[Hazard, tuple[str, str]] = {
    "heavy_rain": ("Avoid flooded roads.", "请远离积水路段。"),
    "severe_convection": ("Stay indoors, away from windows.", "请留在室内，远离门窗。"),
    "high_wind": ("Secure loose objects.", "请加固户外物品。"),
    "heat": ("Drink water and keep out of the sun.", "请及时补水，避免暴晒。"),
    "cold": ("Dress warmly and protect pipes.", "请注意保暖，防止水管冻裂。"),
}
STOCK_CLOSING = ("The forecast may change, so check for updates.", "预报仍有不确定性，请关注后续消息。")
"""With `STOCK_ADVICE`, the sentences that need no reader, in English and Chinese."""
