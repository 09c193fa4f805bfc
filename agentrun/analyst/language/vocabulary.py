"""Words as typed tokens. In each table the first match wins. What the tokens mean together is in `composing`."""

# ruff: noqa: E501

from typing import Any

from benchmark.operators.series import RAIN

MEAN, HIGH, LOW = "air_temperature", "air_temperature_max", "air_temperature_min"
RANGE = "diurnal_temperature_range"
"""Each day's maximum less its minimum."""
TEMPERATURE = "temperature"
"""Any air temperature: the data and the operator decide which."""
WET, WIND = RAIN[0], "wind_speed"
MEASURABLE_MM = 0.1

_TEMP = r"(?:air )?temp\w*"
_READING = rf"(?: \(?(?:daily|daytime|nighttime|overnight)\)?)?(?: {_TEMP})?"
VARIABLES = {
    "sea_surface_temperature": r"sea[- ]surface temp\w*|\bssts?\b|\btos\b|(ocean|sea|water) temp\w*|海[表面水]?温度?",
    HIGH: rf"\bt(as)?max\b|\b(daily|daytime|afternoon) (max\w*|highs?)\b{_READING}|\bmax(imum|\.)? (daily )?{_TEMP}|\bhighs?\b{_READING}|\bmaxima\b|\b(daytime|afternoons?)( {_TEMP})?|((?<![\d单哪一])日|每[日天]的?|白天的?)?最高(气温|温度?)|白天的?(气温|温度)?|(?<=平均)高温",
    LOW: rf"\bt(as)?min\b|\b(daily|night(ly|[- ]?time)?|overnight|morning) (min\w*|lows?)\b{_READING}|\bmin(imum|\.)? (daily )?{_TEMP}|\blows?\b{_READING}|\bminima\b|\b(overnight|night[- ]?time|at night)( {_TEMP})?|night {_TEMP}|((?<![\d单哪一])日|每[日天]的?|夜[间里]的?)?最低(气温|温度?)|(夜[间里]|晚上)的?(气温|温度)?|(?<=平均)低温",
    RAIN[1]: r"convective (rain|precip)\w*|\bprc\b|对流性?降[水雨]量?",
    WET: r"\b(rain(?!y|i[e])|precip|percip|downpour)\w*|\b(pr|prcp)\b|降[水雨]量?|下[过了]?雨|雨[量水]?",
    WIND: r"\b(sfc)?winds?\b( ?speeds?)?|\bwindspeed|风(?!险)[速力]?",
    "air_pressure_at_sea_level": r"(sea[- ]level |air )?pressure|\b(psl|m?slp)\b|(海平面)?气压",
    MEAN: rf"\bdaily (mean|average) {_TEMP}|\bt(avg|mean)\b|(?<![\d单])日平?均(气温|温度?)",
    TEMPERATURE: rf"\b{_TEMP}|\b(tas|t2m|tg_mean|heat|warmth|mercury|thermometer)\b|气温|温度|(?<=均)温",
}
LAYERS = {
    "all": r"^(why|explain|tell me more|more detail|details)[ ?.!。]*$|explain (that|this|it)|^为什么[ ?.!。]*$|详细|解释",
    "method": r"how (was|is|were|did|do) (that|this|it|these|you).*(comput|calculat|deriv|get|got|work|estimat|obtain)|\bmethod|(what|which) test|怎么(计?算|得|来)|如何(计算|得)|方法|算法",
    "source": r"where .*(from|get)|\bsources?\b|(what|which) (data|files?)|based on[ ?.!。]*$|来源|来自|哪里?儿?来|哪[些个]数据|什么数据|依据",
    "uncertainty": r"reliab|\btrust|\bsure\b|\bcertain|uncertain|confiden|robust|error bar|margin of|accurate|(that|this|it) (\w+ )?significant|靠谱|可靠|可信|不确定|置信|误差|准吗|准确|确定吗|^(这个?|那)?(趋势|结果)?显(不显)?著",
    "comparison": r"compare|comparison|versus before|than before|(以前|过去|之前)相?比|对比|相比",
}
OUTSIDE = (
    r"drought|(?<!最)干旱(?!期|天|日)|旱情|flood|洪[水涝]|typhoon|hurricane|cyclone|台风|飓风|tornado|龙卷|\bhail|冰雹|\bsnow|雪|humid|湿度|"
    r"sea[- ]level(?! pressure)|海平面(?!气压)|\bco2\b|carbon|二氧化碳|pollut|air quality|污染|空气质量|雾霾|wildfire|火灾|"
    r"\bcrops?\b|harvest|产量|庄稼|\bstocks?\b|price|股|价格|earthquake|地震|el nino|厄尔尼诺|sunshine|日照|"
    r"\bcloud|云量|soil|土壤|\bice\b(?! days?)|海冰|冰川|tomorrow|tonight|today's weather|next (week|month)|weekend|明天|后天|今天|下周|下个月|"
    r"\bcaus(e|es|ed|ing)\b|blame|due to|responsible for|\bwhy (is|are|has|have|did|was|does) (?!that|this)|原因|导致|造成|为什么.{3}|"
    r"should (i|we)|该不该|要不要|\bpoem|\bjoke|写.*诗|笑话|"
    r"(share|percent(age)?|fraction|proportion|%) of (the |all |our )?((annual|yearly|total|\w+'s) )*(rain(fall)?|precip\w*)\b(?! days?)|(降[水雨]量?|雨量)(约|大约)?占|"
    r"diurnal (?!(temp\w* )?range)|(more|less) (variable|erratic|volatile)|波动.{0,4}[大小]了|exclud|except|leav\w+ out|排除|除去|(fast|slow)er than"
)
OPERATORS = {
    "return_level": r"return (level|period|value)s?|recurrence( interval)?|how (rare|unusual) is|重现(期|水平)?|一遇|\bgev\b",
    "correlation": r"correlat\w+( coefficient)?|\brelat(ed|ion\w*)|\blink\w*|associat\w+|connect\w+|\bgo(es)? (together|with)|(?<=years )(?=.*tend to be)\w+|也(?=[多少高低])|相关(性|系数)?|关系|关联|有关系?",
    "analogues": r"analog\w+|(most )?similar|resembl\w+|(?<!'d )(?<!would )\blike(?= ¦| this| that| it)|closest|最?(类似|相似|接近)|[最很]?(?<!好)像|差不多",
    "multi_model": r"\bmodels\b|multi-?model|ensemble|\bagree\w*|consensus|scenarios|多少个?模[式型]|[多各]模[式型]|一致|支持|看法|集合|(各|不同)情景",
    "extrapolation": r"extrapolat\w+|continu(e|es|ed|ing)\b|keeps? (up|going|on)|carr(y|ies) on|at this (rate|pace)|外推|[继延]续|持续(?=下去)|照这个?样?|按这个?样?|下去",
    "trend": r"\btrend\w*|(per|a) decade|how (fast|quickly)|\brate( of)?\b|slope|趋势|越来越|速率|速度|每(十|10)年|走势",
}
VAGUE_TIME = r"recent(ly| years| decades| times)|lately|these days|nowadays|(last|past) (few|several|couple of) (years|decades)|近些?年来?|最近(?!一次|的?一[场回])|这几年|近几十?年|近期|前[几些]年"
VAGUE_PLACE = r"\bhere\b|(this|the) (area|region|place|city|station|site|location)|our (area|region|city|town)|\bmy (area|city|town)|这里|这儿|这一带|这边|该地区?|本地|当地|(该|本|这个)(气象)?站点?|这个地[方区]"
EVERYWHERE = r"(whole|entire|all(?: the)?) (data ?set|data|area|region|domain|stations|sites)|everywhere|整个(数据集|区域)|全部(数据|站点)|所有站点|全区域"
FOLLOW_UP = r"^(and|what about|how about|same|now|also|then|but|ok|only|just|instead)\b|instead[ ?.!。]*$|^那|^.{0,12}呢[ ?.!。]*$|换成|改成|再看"
REFERS_BACK = r"\b(that|this|the same) (trend|period|rate|season|year|change)|like (this|that)|(that|this) continue|这个(?!站|地|数据)|这样|该趋势|照这|那一?年"
GO_ON = r"^(go on( without (it|them))?|yes|ignore (it|that|them)|忽略(它|并继续)?|继续|是的?)[ ?.!。]*$"
_MORE, _LESS = (
    "more|greater|higher|hotter|warmer|wetter|stronger|heavier|longer",
    "less|fewer|lower|colder|cooler|drier|shorter",
)
BOUNDS = {
    ">=": rf"at least|at or (?:above|over)|(?:no|not) (?:{_LESS}) than|(?:{_MORE}) than or equal to|(?:reach|hit|equal)\w* or (?:exceed|top|pass)\w*|reach\w*|hits?|hitting|(?:got|get|gets|rose|rise|climb\w*) (?:up )?to|不[低少小]于|至少有?|达到或超过|[大高]于或?等于|达到?了?|>=|≥",
    "<=": rf"at most|at or (?:below|under)|(?:no|not) (?:{_MORE}) than|(?:{_LESS}) than or equal to|(?:drop\w*|fell|falls?|dip\w*|got|get) (?:down )?to|不超过|不[高大多]于|[小低]于或?等于|至多|[降跌][到至]了?|<=|≤",
    ">": rf"\babove|\bover|exceed\w*|in excess of|surpass\w*|(?:{_MORE}) than|\btop(?:s|ped|ping)?|\bpass\w*|\bbroke|\bbreak|超过了?|[高大多]于|突破了?|超出?|>",
    "<": rf"\bbelow|\bunder|beneath|(?:{_LESS}) than|[低小少]于|不[足到满]|跌破了?|<",
}
AFTERWORDS = {
    ">=": r"(?:or|and) (?:more|above|over|up|higher|hotter|warmer|greater|longer)|\+|[及或]?以上|或更[高多]",
    "<=": r"(?:or|and) (?:less|fewer|below|under|lower|colder|cooler)|[及或]以下|或更[低少]",
    "<": r"以下",
}
UNITS = {
    "kg m-2 s-1": r"kg ?m-2 ?s-1|kg/m\^?2/s",
    "mm/day": r"mm ?(?:/|per |a )day|mm d(?:ay)?-1|毫米[/每][天日]",
    "degF": r"(?:°|deg(?:rees?)?)? ?(?:fahrenheit|(?<![a-z'])f\b)|degf|华氏度?",
    "K": r"kelvins?|(?<![a-z])k\b|开尔文",
    "degC": r"(?:°|deg(?:rees?)?)? ?(?:celsius|centigrade|(?<![a-z])c\b)|degc|摄氏度?",
    "inch": r"inch(?:es)?|英寸|(?<=\d)\"|(?<=\d )(?<!\d{4} )in\b(?= of| a day| in | or |\.|[?)]|$)|(?<=\d)in\b",
    "mm": r"(?<![a-z])mm\b|millimet\w+|毫米",
    "cm": r"(?<![a-z])cm\b|centimet\w+|厘米",
    "m s-1": r"m/s|m s-1|米[每/]秒",
    "km/h": r"km/h|kph|公里[每/]小时",
    "mph": r"mph",
    "knot": r"knots?|(?<![a-z])kts?\b",
    "hPa": r"hpa|(?<![a-z])mb\b|百帕",
    "Pa": r"(?<![a-z])pa\b|pascals?",
}
FAMILIES = {
    **dict.fromkeys(
        ("degF", "degC", "K", "degrees", MEAN, HIGH, LOW, RANGE, TEMPERATURE, "sea_surface_temperature"),
        TEMPERATURE,
    ),
    **dict.fromkeys(("kg m-2 s-1", "mm/day", "inch", "mm", "cm", *RAIN), WET),
    **dict.fromkeys(("m s-1", "km/h", "mph", "knot", WIND), WIND),
    **dict.fromkeys(("hPa", "Pa", "air_pressure_at_sea_level"), "air_pressure_at_sea_level"),
}
"""The quantity that a unit or a variable belongs to."""
RAINY, DRY = (WET, ">=", MEASURABLE_MM, "mm"), (WET, "<", MEASURABLE_MM, "mm")
_ANY_RAIN = r"(?:any |measurable |a drop of )*(?:rain(?:fall|ing)?|precip\w*)"
_NOUNS = {
    "quarter": ("quarters?", "季度"),
    "decade": ("decades?", "年代|10年|十年"),
    "season": ("seasons?", "季节?"),
    "month": ("months?", "月份?"),
    "year": ("years?", "年[份度头]?"),
    "week": ("weeks?", "周|星期"),
    "day": ("days?|dates?", "天|日[子期]?"),
    "place": ("(?:station|site|place|town|location)s?|city|cities", "站点?|城市|地[方点]"),
}
_ADJECTIVES = {"quarter": "quarterly", "decade": "decadal", "season": "seasonal", "month": "monthly", "year": "yearly|annual(?:ly)?", "week": "weekly", "day": r"daily|(?:single|one|1)[- ]day|24[- ]?h(?:ours?|r)?|单日|24小时"}  # fmt: skip
_QUALITIES = r"(?:(?:hot|warm|cold|wet|dry|rainy|calendar|single|different|such|of the|¦+) )*"


def _nouns() -> list[tuple[str, Any, str]]:
    """A unit of time has a role: `which` one, `count` of them, `each` listed, `per` one, or `plain`."""
    roles = {
        "which": (r"\b(?:which|what) (?:calendar )?(?:{})\b", "(?:哪|什么)[一几]?[个些]?(?:{})"),
        "count": (
            r"(?:how many|number of|count(?: of| the)?) (?:of the )?(?:{})\b",
            "(?:多少|几)个?(?:{0})|(?:{0})数量?",
        ),
        "each": (
            r"\b(?:by|for each|for every|in each|of each) (?:calendar )?(?:{0})\b|\b(?:{0})[- ]by[- ](?:{0})\b",
            "[各逐按分历]个?(?:{})",
        ),
        "per": (r"\b(?:per|each|every|(?:in )?an? (?:typical|average|normal)) (?:{})\b", "每一?个?(?:{})"),
        "plain": (r"\b(?:{})\b", "(?:[那这]?一个?|单个?)?(?:{})"),
    }
    found = []
    for role, (english, chinese) in roles.items():
        for noun, (own, in_chinese) in _NOUNS.items():
            pattern = f"{english.format(own)}|{chinese.format(in_chinese)}"
            if role == "per" and noun in _ADJECTIVES:
                pattern += rf"|(?<![a-z\d])(?:{_ADJECTIVES[noun]})(?![a-z])"
            found.append(("noun", (noun, role), pattern))
    return found


_GAP = r"(?:gap|difference|range|spread|swing) between (?:the |a )?"
_HIGH_AND_LOW = rf"(?:highs?|max(?:imum)?) and (?:the )?(?:lows?|min(?:imum)?)\b(?: {_TEMP})?"
LEXICON: list[tuple[str, Any, str]] = [
    (
        "variable",
        RANGE,
        rf"\b(diurnal|daily|day[- ]night) ({_TEMP} )?(range|swing)s?|{_GAP}(daily |day's ){_HIGH_AND_LOW}|{_GAP}{_HIGH_AND_LOW}(?= (on|in|within) (a|one|the same) (single )?day)|(气温)?日较差|(昼夜|早晚|(?<![\d¦])日)的?温差",
    ),
    (
        "filler",  # Why somebody asks changes no figure.
        None,
        r"\b(plan(ning)?|taking|having) (an?|my|our) (wedding|trip|holiday|vacation|visit|picnic|party|hike)|\b(plan(ning)? to )?(visit|travel)(l?ing)?\b|打算|计划|准备|去?(游?玩|旅[游行]|出差|度假)|结婚|办婚礼",
    ),
    (
        "filler",
        None,
        r"global(?= warming)|(can|could|would) you( please)?|i('d| would)? (like|want|need)( to (know|see))?|do you know|how about|what about|数一数|请问|麻烦|告诉我|想知道|一下|是不是|有没有|是否|能不能|(?<=[过了])没有|没有(?=[ ?.!。]*$)|天气|气候(?!态)|数据集?|分析|95 ?%|\b2[- ]?m\b|at all",
    ),
    ("unknown", None, r"[中雷阵]雨|次[热冷高低]|月中"),
    ("vague time", None, VAGUE_TIME),
    ("vague place", None, VAGUE_PLACE),
    ("everywhere", None, EVERYWHERE),
    (
        "all years",
        None,
        r"(whole|entire|full|all( the| of the)?) (period|record|years|series)( of record)?|period of record|这(些|么多)年来?|全部年份|所有年份|整个(时段|记录期?)|全时段",
    ),
    ("all months", None, r"(whole|all|full|entire) year\b|year[- ]round|全年|整年"),
    (
        "edge",
        "last",
        r"most recent(ly)?|最近的?一[次场回]|[最上]后?的?一[次场回个]|最后|终(?=霜)|上次|\b(last|final)\b(?! *[ ?.!。]*$)",
    ),
    ("edge", "first", r"\bfirst\b|第1[次场回个]?|首[次个场]|初(?=霜)"),
    ("early", -1, r"earliest|最早"),
    ("early", 1, r"latest|最[晚迟]"),
    ("event", (HIGH, "<", 0.0, "degC"), r"\b(ice|icing)(?= days?)|冰冻(?=日)"),
    ("event", (LOW, ">", 20.0, "degC"), r"tropical(?= nights?)|热带夜"),
    ("event", (LOW, ">=", 0.0, "degC"), r"frost[- ]free|无霜"),
    ("event", (LOW, "<", 0.0, "degC"), r"\b(frost[sy]?|freez(e|es|ing)|froze|sub-?zero)\b|霜冻?|结冰|零下"),
    ("event", (HIGH, ">=", 35.0, "degC"), r"(?<!最)高温(?=日|天数)"),
    ("event", (WET, ">=", 100.0, "mm"), r"(?<![最特])大暴雨"),
    ("event", (WET, ">=", 50.0, "mm"), r"暴雨(及?以上)?"),
    ("event", (WET, ">=", 25.0, "mm"), r"(?<!最)大雨及?以上"),
    (
        "event",
        DRY,
        rf"\b(no|without|zero) {_ANY_RAIN}|(not|n't|never) (rain|have {_ANY_RAIN}|get {_ANY_RAIN})|\brain(less|[- ]free)|(没有?|无|不|未)(出现|任何)?(下过?雨|降[水雨]|雨)|干旱(?=[期天日])",
    ),
    (
        "event",
        RAINY,
        rf"\b(measurable|any|some) {_ANY_RAIN}|(?<=days )(when|that|on which) it rain(s|ed)|(降[水雨]|(?<!降)雨)(?=日|天(?!气))|阴雨",
    ),
    ("spell", None, r"heat ?waves?|热浪"),
    ("heavy", None, r"(heavy|extreme|intense)(?= (daily )?(rain|precip))|(?=downpour)|(极端|强)(?=降[水雨])"),
    (
        "extreme",
        (TEMPERATURE, 1),
        r"how (hot|warm) (did|does|has|can) it( (ever )?(get|got|gotten|been)|(?= \w+ly get))|\b(hott|warm|mild)est\b|record (heat|warmth)|最为?(炎?热|温?暖和?)",
    ),
    (
        "extreme",
        (TEMPERATURE, -1),
        r"how (cold|cool) (did|does|has|can) it( (ever )?(get|got|gotten|been)|(?= \w+ly get))|\b(cold|cool|chilli)est\b|record cold|最为?(寒?冷|凉[快爽]?)",
    ),
    ("extreme", (WET, 1), r"\b(wett|raini)est\b|最为?(潮?湿润?|多雨)"),
    ("extreme", (WET, -1), r"\bdr[iy]est\b|最为?(干[旱燥]?|旱|少雨)"),
    ("extreme", (WIND, 1), r"windiest"),
    ("extreme", (WIND, -1), r"calmest"),
    ("extreme", (None, 1), r"(record|all[- ]time)( record)?(?= highs?\b)|(极端|历史)(?=最高[气温])"),
    ("extreme", (None, -1), r"(record|all[- ]time)( record)?(?= lows?\b)|(极端|历史)(?=最低[气温])"),
    (
        "normal",
        None,
        r"anomal\w+|departure|(?<!standard )deviat(e|ed|ion)|how far|unusual\w*|abnormal\w*|\ba record\b(?! for)|base ?line|base period|pre-?industrial|工业化前|距平(百分率)?|异常|气候态|为?基准期?|[破创].{0,3}(纪录|记录|新高)",
    ),
    (
        "usual",
        1,
        r"\babove[- ](the )?(long[- ]term )?(normal|average|mean)|(高于|多于|超过)(常年|多年|历年)?(平均(值|水平)?|常年|均值)",
    ),
    (
        "usual",
        -1,
        r"\bbelow[- ](the )?(long[- ]term )?(normal|average|mean)|(低于|少于)(常年|多年|历年)?(平均(值|水平)?|常年|均值)",
    ),
    (
        "usual",
        0,
        r"(than|from|to|with|against) (the |its |an? )?(¦+ )?(long[- ]term )?(normal|usual|average|mean)\b|[比较与和跟](常年|往年|正常|平常|多年平均|历史平均|平均)(同期|值|水平)*",
    ),
    (
        "spread",
        None,
        r"standard deviation|var(y|ies) (from )?year[- ]to[- ]year|(year-to-year|interannual) varia(bility|tion)|标准差",
    ),
    *(("operator", name, pattern) for name, pattern in OPERATORS.items()),
    (
        "variable",
        HIGH,
        rf"(?:(?<=average )|(?<=mean )|(?<=est ))max(imum)?\b(?! (daily |1-day |one-day )?(rain|precip|wind))( daily)?( {_TEMP})?",
    ),
    (
        "variable",
        LOW,
        rf"(?:(?<=average )|(?<=mean )|(?<=est ))min(imum)?\b(?! (daily )?(rain|precip|wind))( daily)?( {_TEMP})?",
    ),
    *(("variable", name, pattern) for name, pattern in VARIABLES.items()),
    ("night", None, r"\b(night|morning)s?\b|夜晚?|晚上?"),
    (
        "spell",
        None,
        r"consecutive(ly)?|in a row|\b(spell|streak|stretch|run|string)(e?s)?\b|\bstraight|successive|continuous\w*|unbroken|back[- ]to[- ]back|连续|持续|连(?=¦)|(?<=¦)期(?!间)",
    ),
    ("long", None, r"longest|how long|\blast(ed)?\b|最长|最久|多久|多长(时间)?"),
    (
        "extreme",
        (None, 1),
        r"\b(high|heavi|larg|bigg|strong|great)est\b|\bmost\b|\bpeak(ed)?\b|\bmax(imum)?\b|\brecord(?= (¦|daily|monthly|annual|for))|最[高大多强]值?|最(?:集中|丰沛|充沛|频繁)|极大值|峰值|冠军",
    ),
    ("extreme", (None, -1), r"\b(low|small|weak|few)est\b|\bleast\b|\bmin(imum)?\b|最[低小少弱]值?|极小值"),
    (
        "change",
        None,
        r"\b(getting|gotten|becom\w+|grow\w*|increas\w+|decreas\w+|ris(e|es|en|ing)(?! ¦)|falling|declin\w+|chang\w+|(go|goes|going|gone) (up|down)|over (time|the years|the decades)|(strength|weak)en\w*|significant\w*|shift\w*|worse|than (before|it used to( be)?|in the past))\b|变[化多少大小强弱得了]|上升|升高|下降|降低|增[加多强大长]|减[少弱小]|显著|明显|(比|没有?)(以前|过去|从前)",
    ),
    (
        "change",
        TEMPERATURE,
        r"\b(warm|cool)(ing|ed)\b|heat(ing|ed) up|(?<=did ¦{4} )warm|变[暖热冷]|[升增降]温",
    ),
    ("change", WET, r"\bdr(ying|ied)\b|变[湿干][润燥]?"),
    ("more", (TEMPERATURE, 1), r"\b(hott|warm|mild)er\b|[更偏较](加?炎?热|温?暖和?)"),
    ("more", (TEMPERATURE, -1), r"\b(cold|cool|chilli)er\b|[更偏较](加?寒?冷|凉[快爽]?)"),
    ("more", (WET, 1), r"\b(wett|raini)er\b|[更偏较](潮?湿润?)"),
    ("more", (WET, -1), r"\bdr[iy]er\b|[更偏较]干燥?"),
    ("more", (WIND, 1), r"windier"),
    (
        "more",
        (None, 1),
        r"\bmore( common| frequent| often)?\b|\b(high|great|larg|strong|heavi|bigg)er\b|[更偏较][高多大]|[多高]出|[多高]了?(?=多少|几)",
    ),
    (
        "more",
        (None, -1),
        r"\b(less|fewer|lower|smaller|weaker)\b|[更偏较][低少小]|(?<!多)[少低]了?(?=多少|几)",
    ),
    ("quality", (TEMPERATURE, 1), r"\b(hot|warm|mild)\b|多?(炎?热|温?暖和?)|高温"),
    ("quality", (TEMPERATURE, -1), r"\b(cold|cool|chilly)\b|多?(寒?冷|凉[快爽]?)|低温"),
    ("quality", (WET, 1), r"\b(wet|rainy)\b|潮?湿润?"),
    ("quality", (WET, -1), r"\bdry\b|干燥?"),
    ("quality", (WIND, 1), r"\bwindy\b"),
    (
        "share",
        None,
        r"percent(age)?|\b(share|fraction|proportion|chances?|probability|odds|likely|likelihood)\b|%|百分[比之]几?|比例|占比?|概率|几率",
    ),
    ("stay", None, r"\b(stay|remain)\w*|all (day|night)( long)?|全天|整天|一直|始终"),
    ("not", None, r"\b(not|never|no|without|fail\w* to)\b|n't|从?[没未]有?|不|无"),
    (
        "ever",
        None,
        r"\bever\b|on record|\brecorded|all[- ]time|in (recorded )?history|历史上?|史上|有(记录|史|观测)以来|有记录的|[纪记]录|极值|极端|曾经?",
    ),
    ("noun", ("month", "typical"), r"(what|which) (time|part) of (the )?year|(?<=一年中)什么时候"),
    ("typical", None, r"(of|in) (the|a) year\b(?! ¦)|一年(之?中|当中|里|四季)|四季中?"),
    ("noun", ("day", "which"), r"(哪一?年)?几月几[日号]|几号"),
    ("noun", ("month", "which"), r"几月份?"),
    ("mean", None, r"(多年|历年|常年|累年)(的?平均值?)?"),
    *_nouns(),
    ("noun", ("year", "per"), r"年际"),
    (
        "count",
        None,
        r"how (many|often|frequent\w*)( times)?|number of( times)?|\bcount\b|\btimes\b|frequency|(多少|几)[次回场个]|次数|频[率次]|个数",
    ),
    ("when", None, r"\bwhen\b|什么时[候间]|何时"),
    ("list", None, r"\blist\b|break ?down|broken down|distribut\w+|cycle|分别|列出|分布"),
    ("rank", None, r"\brank\w*|排名?第几|排名|排行|排在?|第几[位名]?"),
    (
        "mean",
        None,
        r"\b(average[ds]?|avg|mean|typical\w*|usual\w*|normal\w*|generally|climatolog\w+|tends? to)\b|平?均值?|一般|通常|正常",
    ),
    (
        "total",
        None,
        r"\b(total\w*|sum|altogether|combined|cumulative|accumulat\w+|in all|fell|fallen)\b|[总一]共|[总合共]计|累[计积]|总[量和]?|下了",
    ),
    (
        "compare",
        None,
        r"\b(than|versus|vs|compar\w+|differ\w*|against|relative to)\b|相?[对]?比较?|相[对较]于?|较|相?差[别异距值]?了?",
    ),
    (
        "future",
        None,
        r"\bwill\b|future|going to|\bproject\w*|predict\w*|forecast\w*|未来|将来|将会|今后|预[测估计]|会不会",
    ),
    (
        "describe",
        None,
        r"\b(describe|summar\w+|overview|statistics|how much)\b|概况|描述|总结|概括|情况|怎么?样|如何|多少|几(?=度)|多[高大低]",
    ),
]
"""Kind, value and pattern."""
SOFT = {
    "filler",
    "vague place",
    "ever",
    "describe",
    "typical",
    "all years",
    "all months",
    "everywhere",
    "future",
}
"""Kinds that only shade the others, so that a query need not use them."""
PLAIN_ENGLISH = frozenset(
    """a about across actually all also am amount amounts an and any approximately are area around as ask at available based be been
    being between both but by calculate calendar came can climate come compute conditions could curious data dataset degree degrees
    determine did didn do does doesn during estimate event events exactly expect
    expected experience experienced figure file find for from gauge get gets give given go goes gone got had happen happened
    happens has have having hello hey hi historical historically hit how i if in inclusive instead into is it its just kind know length
    let level like location logged long look looking many me measured much my near now number observations observed occur occurred occurrence
    occurring occurs of ok okay on once one ones only or our out over overall particular per period periods place please plot point put quick reach
    reached reading readings really receive received receives record records registered report reported roughly run s same saw say see seen
    series set show shows since single site so span station still such tell term terms thanks that the their them then there these they
    this those through throughout time to took unit units us use using value values was we weather went were what whats where whether
    which whole window with within work would you chart graph far gone going managed reckon kindly actual observation logs table spreadsheet wondering exact precisely across""".split()  # noqa: SIM905
)
PLAIN_BESIDE = {
    "limit": r"dip\w*|drop\w*|down|up|ris(e|es|en)|rose|climb\w*|falls?|exceeded|soar\w*|sank|mark|threshold|[降升跌]|算作?|为止",
    "spell": r"start\w*|beg[aiu]n|end(ed)?|开始|结束",
    "trend": r"ris(e|es|en|ing)|climb\w*|drop\w*|falls?",
    "rain": r"falls?|down|falling|降",
    "comparing": r"[多少高低大小]+了?",
}
"""Words that mean nothing more beside a threshold, a spell, rain or a comparison, and do mean something alone."""
PLAIN_CHINESE = (
    r"帮我?|给我?|我们?|知道|看+|查询?|计?算|估[计算]|统计|找出?|那么?|什么|如果|假如|根据|按照|目前|现在|当前|模[式型]|情景|长期|总体|整体|换成|改成|这样|观测|资料|"
    r"地区|区域|期间|之间|[当之其]中|出现|发生|感觉|好像|听说|到底|究竟|已经|大[约概致]|左右|时[候间段]|气象|单位|数值|水平|以来|来说|而言|还是|或者|以及|一[次场段个些]|同期|整个|所有|全部|达到|"
    r"能够?|可以|记载|测得|具体|过去|经历|来看|显示|文件|表格?|摄氏|[请你想要这该是有的了吗呢吧啊呀在从自到至于和与跟及或按照以为把会都也还再就个些里中内间共过得对用只被其它此哪谁量值度达下站市州地时次位名约来]"
)
