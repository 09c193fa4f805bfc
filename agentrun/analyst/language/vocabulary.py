"""The words that the rule parser knows. In each table the first match wins."""

# ruff: noqa: E501

from benchmark.operators.series import RAIN

MEAN, HIGH, LOW = "air_temperature", "air_temperature_max", "air_temperature_min"
TEMPERATURE = "temperature"
"""Any air temperature: the data and the operator decide which."""

VARIABLES = {
    "sea_surface_temperature": r"sea[- ]surface temp\w*|\bssts?\b|\btos\b|(ocean|sea|water) temp\w*|海[表面水]?温度?",
    HIGH: r"\bt(as)?max\b|\bmax(imum|\.)? (daily |air )?temp\w*|daily (max\w*|highs?)|\bhighs\b|daytime|\bafternoons?|最高气?温度?|白天",
    LOW: r"\bt(as)?min\b|\bmin(imum|\.)? (daily |air )?temp\w*|daily (min\w*|lows?)|\blows\b|\b(over)?night\w*|最低气?温度?|夜[间晚里]",
    RAIN[1]: r"convective (rain|precip)\w*|\bprc\b|对流性?降[水雨]量?",
    RAIN[
        0
    ]: r"\b(rain|precip|downpour|wet|dri)\w*|\b(dry\w*|pr|prcp)\b|降[水雨]量?|雨|湿润|变[湿干]|干燥|[更最偏越][湿干]",
    "wind_speed": r"\b(sfc)?wind(?!ow)\w*|风(?!险)[速力]?",
    "air_pressure_at_sea_level": r"(sea[- ]level )?pressure|\b(psl|m?slp)\b|(海平面)?气压",
    TEMPERATURE: r"\b(temp|warm|hot|heat|cold|cool|chill|frost|freez|mild)\w*|\b(tas|t2m|tg_mean)\b|气温|温度|[升增降高低]温|[热暖冷寒]|霜",
}
OUTSIDE = (
    r"drought|干旱|旱情|flood|洪[水涝]|typhoon|hurricane|cyclone|台风|飓风|tornado|龙卷|\bhail|冰雹|\bsnow|雪|humid|湿度|"
    r"sea[- ]level(?! pressure)|海平面(?!气压)|\bco2\b|carbon|二氧化碳|pollut|air quality|污染|空气质量|雾霾|wildfire|火灾|"
    r"\bcrops?\b|harvest|产量|庄稼|\bstocks?\b|price|股|价格|earthquake|地震|el nino|厄尔尼诺|heat ?waves?|热浪|sunshine|日照|"
    r"\bcloud|云量|soil|土壤|\bice\b|海冰|冰川|tomorrow|tonight|today's weather|next (week|month)|weekend|明天|后天|今天|下周|下个月|"
    r"\bcaus(e|es|ed|ing)\b|blame|due to|responsible for|\bwhy (is|are|has|have|did|was|does) (?!that|this)|原因|导致|造成|为什么.{3}|"
    r"should (i|we)|该不该|要不要|\bpoem|\bjoke|写.*诗|笑话|consecutive|in a row|\bspell|连续|"
    r"diurnal|日较差|昼夜温差|(more|less) (variable|erratic|volatile)|波动.{0,4}[大小]了|exclud|except|leav\w+ out|排除|除去|(fast|slow)er than"
)
LAYERS = {
    "all": r"^(why|explain|tell me more|more detail|details)\W*$|explain (that|this|it)|^为什么\W*$|详细|解释",
    "method": r"how (was|is|were|did|do) (that|this|it|these|you).*(comput|calculat|deriv|get|got|work|estimat|obtain)|\bmethod|(what|which) test|怎么(计?算|得|来)|如何(计算|得)|方法|算法",
    "source": r"where .*(from|get)|\bsources?\b|(what|which) (data|files?)|based on\W*$|来源|来自|哪里?儿?来|哪[些个]数据|什么数据|依据",
    "uncertainty": r"reliab|\btrust|\bsure\b|\bcertain|uncertain|confiden|robust|error bar|margin of|accurate|(that|this|it) (\w+ )?significant|靠谱|可靠|可信|不确定|置信|误差|准吗|准确|确定吗|^(这个?|那)?(趋势|结果)?显(不显)?著",
    "comparison": r"compare|comparison|versus before|than before|(以前|过去|之前)相?比|对比|相比",
}
OPERATORS = {
    "return_level": r"return (level|period|value)|recurrence|how (rare|unusual) is|重现|一遇|\bgev\b",
    "correlation": r"correlat|relat(ed|ion)|\blink|associat|connect|\bgo(es)? (together|with)|tend to be|相关|关系|关联|有关",
    "analogues": r"analog|similar|resembl|\blike (this|that|it|\d{4}|last)|years? (\w+ ){0,2}like|closest|类似|相似|[最很]?像|接近|差不多",
    "multi_model": r"\bmodels\b|multi-?model|ensemble|\bagree|consensus|scenarios|多模[式型]|各模[式型]|模[式型].{0,6}(一致|支持|认为|同意)|集合|[各同]情景|多少个?模[式型]",
    "extrapolation": r"extrapolat|continu|keeps? (up|going|on)|carr(y|ies) on|at this (rate|pace)|外推|[继持延]续|照这|按这|下去",
    "trend": r"\btrend|per decade|a decade|how (fast|quickly)|\brate of|slope|趋势|越来越|速率|速度|每十年|走势",
    "anomaly": r"anomal|departure|deviat(e|ion) from|than (the )?(normal|usual|average)|(above|below|from|to|with) (the )?(normal|average)|unusual|abnormal|\bnormal\b|距平|异常|常年|往年|偏[高低多少暖冷热干湿]|气候态|正常|\ba record|[破创].{0,3}(纪录|记录|新高)",
}
CHANGE = (
    r"\b(getting|gotten|got|becom\w+|grow\w*|increas\w+|decreas\w+|ris(e|es|en|ing)|rose|fall(ing|en)|declin\w+|drop\w*|chang\w+|"
    r"warm(ing|ed)|cool(ing|ed)|dr(ying|ied)|heat(ing|ed) up|(go|goes|going|gone) (up|down)|over time|over the years|"
    r"(hott|warm|cold|cool|wett|dri|windi|raini|mild|strong|weak)er|more (common|frequent|often)|(strength|weak)en\w*|significant\w*|shift\w*)\b|"
    r"变[化暖热冷湿干多少大小强弱得了]|[上]升|升[高温]|下降|降[低温]|增[加多温强大长]|减[少弱小]|更[热冷暖湿干多少]|显著|没有?(以前|过去|从前)"
)
DESCRIBE = r"\b(average|mean|typical\w*|usual\w*|describe|summar\w+|overview|statistics|climatology|total|what (is|was|were|are)|what's|how (much|hot|warm|cold|wet|windy|high|low|strong))\b|平均|均值|概况|描述|多少|总结|概括|一般|通常|情况|怎么?样|如何|多[热冷高大]"
FUTURE = (
    r"\bwill\b|future|going to|project\w*|predict\w*|forecast|expect|未来|将来|将会|今后|预[测估计]|会不会"
)
VAGUE_TIME = r"recent(ly| years| decades| times)|lately|these days|nowadays|(last|past) (few|several|couple of) (years|decades)|近些?年来?|最近|这[几些]年|近几十?年|近期|前[几些]年"
VAGUE_PLACE = r"\bhere\b|this (area|region|place|city|station)|our (area|region|city|town)|\bmy (area|city|town)|这里|这儿|这一带|这边|该地区|本地|当地"
EVERYWHERE = r"(whole|entire|all(?: the)?) (data ?set|data|area|region|domain|stations|sites)|everywhere|overall|整个(数据集|区域)|全部(数据|站点)|所有站点|全区域"
FOLLOW_UP = r"^(and|what about|how about|same|now|also|then|but|ok|only|just|instead)\b|instead\W*$|^那|呢\W*$|换成|改成|再看"
REFERS_BACK = r"\b(that|this|the same) (trend|period|rate|season|year|change)|like (this|that)|(that|this) continue|这个|这样|该趋势|同期|照这"
TOP = r"\b(hott|warm|wett|raini|windi|high|heavi|larg|bigg|strong|great)est\b|\bmost rain|\bpeak\b|\bmax(imum)?\b|record high|最[热暖湿高大多强]"
BOTTOM = r"\b(cold|cool|dri|low|small|weak|calm)est\b|\bleast rain|\bmin(imum)?\b|record low|最[冷干低小少弱]"
HEAVY_RAIN = r"downpour|(heavy|extreme|intense) (daily )?(rain|precip)|(极端|强)降[水雨]|暴雨"
ABOVE = r"above|over|exceed\w*|(?:more|greater|higher|hotter|warmer|wetter|stronger) than|top(?:s|ped)?|超过|高于|大于|>"
BELOW = r"below|under|(?:less|lower|colder|cooler) than|低于|小于|不足|少于|<"
AT_LEAST, AT_MOST = (
    r"at least|reach\w*|hit|不低于|不少于|至少|达到|大于等于|>=|≥",
    r"at most|不超过|不高于|小于等于|<=|≤",
)
UNITS = {
    "kg m-2 s-1": r"kg ?m-2 ?s-1|kg/m\^?2/s",
    "mm/day": r"mm ?(?:/|per |a )day|mm d(?:ay)?-1|毫米[/每][天日]",
    "degF": r"(?:°|deg(?:rees?)?)? ?(?:fahrenheit|(?<![a-z])f\b)|degf|华氏度?",
    "K": r"kelvins?|(?<![a-z])k\b|开尔文",
    "degC": r"(?:°|deg(?:rees?)?)? ?(?:celsius|centigrade|(?<![a-z])c\b)|degc|摄氏度?",
    "inch": r"inch(?:es)?|英寸|(?<=\d)\"|(?<=\d )(?<!\d{4} )in\b(?= of| a day|[?.]?$)|(?<=\d)in\b",
    "mm": r"(?<![a-z])mm\b|millimet\w+|毫米",
    "cm": r"(?<![a-z])cm\b|厘米",
    "m s-1": r"m/s|m s-1|米[每/]秒",
    "km/h": r"km/h|kph|公里[每/]小时",
    "mph": r"mph",
    "knot": r"knots?|(?<![a-z])kts?\b",
    "hPa": r"hpa|(?<![a-z])mb\b|百帕",
    "Pa": r"(?<![a-z])pa\b|pascals?",
}
PLAIN_ENGLISH = frozenset(
    [
        "a",
        "about",
        "all",
        "an",
        "and",
        "annual",
        "any",
        "are",
        "as",
        "at",
        "average",
        "be",
        "been",
        "both",
        "by",
        "can",
        "celsius",
        "change",
        "changes",
        "climate",
        "cmip",
        "compute",
        "could",
        "data",
        "dataset",
        "day",
        "days",
        "daily",
        "decade",
        "degrees",
        "describe",
        "detail",
        "did",
        "do",
        "does",
        "each",
        "era",
        "estimate",
        "every",
        "extreme",
        "fact",
        "find",
        "for",
        "from",
        "future",
        "general",
        "gev",
        "ghcn",
        "give",
        "has",
        "have",
        "heavy",
        "here",
        "history",
        "how",
        "i",
        "if",
        "in",
        "is",
        "it",
        "its",
        "kendall",
        "least",
        "list",
        "long",
        "mann",
        "many",
        "me",
        "mean",
        "model",
        "models",
        "month",
        "most",
        "much",
        "my",
        "normal",
        "of",
        "ok",
        "on",
        "one",
        "or",
        "our",
        "over",
        "particular",
        "percent",
        "percentage",
        "period",
        "place",
        "please",
        "range",
        "recent",
        "record",
        "records",
        "region",
        "area",
        "city",
        "town",
        "relation",
        "same",
        "scenario",
        "season",
        "sen",
        "show",
        "since",
        "site",
        "sites",
        "station",
        "stations",
        "tell",
        "terms",
        "that",
        "the",
        "theil",
        "there",
        "these",
        "this",
        "those",
        "time",
        "to",
        "total",
        "trend",
        "trends",
        "typical",
        "units",
        "us",
        "was",
        "we",
        "were",
        "what",
        "when",
        "which",
        "whole",
        "will",
        "with",
        "year",
        "yearly",
        "years",
        "you",
        "last",
        "past",
        "next",
        "coming",
        "previous",
        "which",
        "general",
        "file",
        "series",
        "observations",
        "historical",
        "given",
        "single",
        "base",
        "baseline",
    ]
)
PLAIN_CHINESE = (
    r"请问?|帮我?|麻烦|给我?|我们?|你|想|要|知道|告诉|看+|查询?|分析|计?算|估[计算]|统计|描述|总结|概括|找出?|一下|那么?|这[个些份]?|该|是不?是?否?|有没?有?|"
    r"[的了吗呢在从自到于和与跟比对按照以为把会能都也还再就每各年月日天站个里中内间共最更变多少]|数据集?|历史上?|过去|未来|将来|以来|如果|假如|根据|按照|目前|现在|当前|"
    r"趋势|平均|哪.|什么|怎么样?|如何|越来越|模[式型]|情景|集合|极端|长期|总体|整体|[一总]般?|通常|换成|改成|预[测估计]|[继持延]续|下去|这样|速度|气候|天气|观测|"
    r"地区|区域|期间|常年|相比|出现|发生|记录|单日|逐|[暴大强]|情况|类似|相似|感觉|好像|听说|真|到底|究竟|已经|明显|显著|一直|近|[上下]|用|今后|不同|排放|高|低|市|州"
)
