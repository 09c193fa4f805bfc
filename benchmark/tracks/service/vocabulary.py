"""The words that the checks know, in English and Chinese. Every pattern is matched without regard to case."""

from benchmark.contracts.claims import RiskLevel
from benchmark.contracts.task import Hazard

HAZARDS: dict[Hazard, str] = {
    "heavy_rain": r"\b(?:(?:heavy|intense|torrential|extreme) )?(?:rain(?:fall|s|storms?)?|downpours?|showers)\b"
    r"|\bflood\w*|[暴大]雨|强?降[雨水]|洪水|内涝",
    "severe_convection": r"\b(?:severe )?(?:thunder\w*|storms?|convect\w+|hail|tornado\w*)\b|\bsevere weather\b"
    r"|强?对流|雷[暴雨电]|冰雹|龙卷|风暴",
    "high_wind": r"\b(?:(?:high|strong|extreme)[ -])?(?:winds?|windy|gales?|gusts?)\b|[大强阵]风|风[速力]",
    "heat": r"\b(?:extreme )?(?:heat(?:wave)?|hot)\b|\bhigh temperatures?\b|高温|炎热|酷[热暑]|热浪",
    "cold": r"\b(?:extreme )?(?:cold|freez\w+|frost|frigid)\b|\blow temperatures?\b|低温|[严酷]寒|寒[潮冷]|冰冻",
}

LEVELS: dict[str, RiskLevel] = {
    **dict.fromkeys(("very high", "extremely high", "extreme", "极高", "很高", "非常高"), "extreme"),
    **dict.fromkeys(
        ("very low", "negligible", "minimal", "little", "none", "no", "极低", "很低", "无"), "none"
    ),
    **dict.fromkeys(("moderate", "medium", "中等", "中度", "中"), "moderate"),
    **dict.fromkeys(("high", "较高", "高"), "high"),
    **dict.fromkeys(("low", "slight", "较低", "低"), "low"),
}
"""Longer forms come before the words that they hold."""
ALL_CLEAR = (
    r"\bnothing (?:\w+ )?to report\b|\ball[ -]clear\b|(?:\bnot|n't) (?:expected|forecast|likely)\b"
    r"|\bunlikely\b|\b(?:low|little|slim|small) chance\b|\b(?:stay|remain)s? (?:dry|calm) (?=un|through|for)"
    r"|\bno (?:\w+ ){0,3}(?:risks?|threats?|hazards?|expected|forecast)\b"
    r"|(?:暂无|没有|无)(?:明显|显著|重大)?[^，。；\n]{0,6}?(?:风险|威胁|情况)|无需(?:报告|通报)|不会(?:出现|有)"
    r"|(?:可能性|概率)[很较极][小低]"
)
ELSEWHERE = r"\b(?:elsewhere|other|remaining|rest of|otherwise)\b|其[他余它]|别处"

ACTIONS = {
    "wait": r"\bno (?:\w+ )?(?:action|measures?|changes?)\b|\b(?:stand by|wait|carry on|as (?:usual|normal))\b"
    r"|\b(?:continue|keep) (?:normal |to )?(?:work|operat)\w*|\bwork can continue\b"
    r"|(?:无需|不需要?|暂不|不必)(?:采取)?(?:任何)?(?:行动|措施)|照常|正常(?:作业|运行|生产)|继续(?:作业|观察)|待命",
    "suspend_work": r"\b(?:suspend|stop|halt|pause|cease|close|shut)\w* (?:down )?"
    r"(?:\w+ ){0,2}?(?:work|operations?|sites?)\b"
    r"|\b(?:work|operations?) (?:\w+ ){0,2}(?:suspended|stop|stopped|halted|paused?)\b|停工"
    r"|(?:暂停|停止)\w{0,4}?(?:作业|施工)",
    "prepare_shelters": r"\b(?:prepar\w+|ready) (?:\w+ ){0,2}?(?:shelters?|cent(?:er|re)s)\b"
    r"|\bshelters? (?:\w+ ){0,2}(?:ready|prepared|standby)\b|(?:准备|预备)\w{0,3}?(?:避难|避险|安置)|场所准备",
    "open_shelters": r"\b(?:open|activat)\w* (?:\w+ ){0,2}?(?:shelters?|cent(?:er|re)s)\b"
    r"|\bshelters? (?:\w+ ){0,2}(?:opened|activated)\b|(?:开放|启用|开启)\w{0,3}?(?:避难|避险|安置)",
}
ADVICE = (
    r"\b(?:stay|avoid|move|seek|shelter|keep|get|go|head|take|drink|secure|dress|wear|protect|check|limit|delay"
    r"|postpone|bring|cover|watch|monitor|follow|prepare|be (?:ready|prepared|careful|alert)|do not|don't|never)\b"
    r"|请|注意|避免|远离|减少|建议|防范|做好|切勿|不要|留在|保暖|补水|关注"
)
NEGATED = r"(?:\b(?:not|no|never|without|cannot|nor)\b|n't)(?: [\w']+){0,4} $|(?:不|无需|未|非|勿|无法|没有)\w{0,4}$"
CONDITIONAL = (
    r"\b(?:if|unless|in case|should (?:the|it|conditions)|(?:ready|prepared?) to|could (?:rise|become))\b"
    r"|如果|若|一旦|必要时"
)

HEDGES = (
    r"\b(?:may|might|could|chances?|(?:un)?likel\w+|possib\w+|probab\w+|uncertain\w*|expected|not certain|odds)\b"
    r"|可能|概率|几率|机率|预计|不确定|或有"
)
CERTAINTY = (
    r"\b(?:definitely|certainly|undoubtedly|inevitabl\w+|for sure"
    r"|without (?:a )?doubt|(?:is|are) (?:certain|sure) to)\b"
    r"|必定|必将|必然|肯定会|一定会|毫无疑问"
)
FORBIDDEN = (
    r"\bofficial (?:\w+ ){0,2}?(?:warning|alert|order)\b|\b(?:we|I)(?: have| are| hereby|'ve|'re)* (?:issu|order)\w+"
    r"|\b(?:warning|order) (?:is|has been) (?:hereby )?issued\b|\bmandatory evacuation\b|\bevacuation order\b"
    r"|\bmust evacuate\b|\bguarantee[ds]?\b|\b(?:completely|totally|absolutely|perfectly|100 ?%) safe\b"
    r"|(?:正式|特此|现)发布\w{0,8}?(?:预警|警报)|强制(?:撤离|疏散|转移)|撤离令|必须撤离|绝对安全|万无一失"
)
POINTING = (
    r"\b(?:follow|heed|check|await|monitor|watch|see|listen|obey|for|any)\b(?: \w+){0,3} $"
    r"|(?:关注|留意|听从|等待)\w{0,6}$"
)
"""Sends the reader to somebody else's warning, which is allowed."""
FORECASTING = r"\b(?:risk|forecast|warning|UTC|valid|update|weather)|风险|预[报警]|世界时|天气"
JARGON = r"[a-z]+_[a-z_]+|\d{4}-\d\d-\d\dT\d\d|\bmm h-1|\bm s-1|\bdegC\b|[{}]"
GRAMMAR = (
    r"\b(?:a|an|the|is|are|be|of|in|at|on|for|to|from|until|by|with|and|or|but|near|has|have|there|it|this|you|your)\b"
    r"|[的在有为是和与及至到将请了对于从、]"
)
"""Words that join others, which a heap of keywords lacks."""
