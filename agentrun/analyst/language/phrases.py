"""Every sentence of the analyst, in English and Chinese. `{name}` is a field of a call, or a phrase built from one."""

# ruff: noqa: E501

NAMES = {
    "air_temperature": ("mean temperature", "平均气温"),
    "air_temperature_max": ("daily maximum temperature", "日最高气温"),
    "air_temperature_min": ("daily minimum temperature", "日最低气温"),
    "diurnal_temperature_range": ("daily temperature range", "气温日较差"),
    "sea_surface_temperature": ("sea-surface temperature", "海表温度"),
    "precipitation_amount": ("precipitation", "降水"),
    "convective_precipitation_amount": ("convective precipitation", "对流性降水"),
    "wind_speed": ("wind speed", "风速"),
    "air_pressure_at_sea_level": ("sea-level pressure", "海平面气压"),
    "everywhere": ("the whole data set", "整个数据集"),
    "increasing": ("rises", "上升"),
    "decreasing": ("falls", "下降"),
    "flat": ("changes", "变化"),
    "significant": ("significant", "显著"),
    "insignificant": ("not significant", "不显著"),
    ">": ("above", "高于"),
    ">=": ("at or above", "不低于"),
    "<": ("below", "低于"),
    "<=": ("at or below", "不高于"),
    "highest": ("highest", "最高"),
    "lowest": ("lowest", "最低"),
    "most": ("most", "最多"),
    "fewest": ("fewest", "最少"),
    "first": ("first", "第一"),
    "last": ("last", "最后一"),
    "a day": ("day", "日"),
    "a month": ("month", "月"),
    "a season": ("season", "季节"),
    "a quarter": ("quarter", "季度"),
    "a year": ("year", "年份"),
    "a decade": ("decade (as the mean of its years)", "年代（按年平均）"),
    "typical day": ("day of the calendar (mean of all years)", "日期（多年平均）"),
    "typical month": ("month (mean of all years)", "月份（多年平均）"),
    "typical season": ("season (mean of all years)", "季节（多年平均）"),
    "typical quarter": ("quarter (mean of all years)", "季度（多年平均）"),
    "hour": ("sub-daily", "日内"),
    "day": ("daily", "逐日"),
    "month": ("monthly", "逐月"),
    "year": ("yearly", "逐年"),
}
SEASONS = {12: ("winter", "冬季"), 3: ("spring", "春季"), 6: ("summer", "夏季"), 9: ("autumn", "秋季")}
UNITS = {
    "degC": ("°C", "°C"),
    "degF": ("°F", "°F"),
    "m s-1": ("m/s", "m/s"),
    "days": ("days", "天"),
    "inch": ("in", "英寸"),
}

# What was computed. `restating` fills these from a call's arguments.
HEADINGS = {
    "placed": ("{text} for {place}", "{place}{text}"),
    "plain": ("{variable}", "{variable}"),
    "day": ("daily {variable}", "日{variable}量"),
    "mean": ("mean {variable}", "平均{variable}"),
    "mean a day": ("mean daily {variable}", "日均{variable}量"),
    "total": ("total {variable}", "{variable}总量"),
    "max": ("highest {variable} of a day", "{variable}最大值"),
    "min": ("lowest {variable} of a day", "{variable}最小值"),
    "count": ("number of days with {tests}", "{tests}的天数"),
    "on days": ("{measure} on days with {tests}", "{tests}之日的{measure}"),
    "running": ("{length} days in a row", "连续{length}天"),
    "their mean": (" their mean", "平均值"),
    "yearly max": ("yearly maximum", "年最大"),
    "yearly min": ("yearly minimum", "年最小"),
    "yearly total": ("yearly total", "年总"),
    "yearly mean": ("yearly mean", "年均"),
    "describe": ("{measure}", "{measure}"),
    "year": ("year with the {end} {measure}", "{measure}{end}的年份"),
    "single": ("{end} {step}{variable}", "{step}{variable}的{end}值"),
    "trend": ("trend of the {measure}", "{measure}的趋势"),
    "extrapolation": ("extrapolated trend of the {measure}", "{measure}的趋势外推"),
    "anomaly": ("{measure} against a base period", "{measure}的距平"),
    "return_level": ("return level of the {statistic} of {variable}", "{statistic}{variable}的重现水平"),
    "quantile": (
        "percentile {percentile} of {step} values of {variable}",
        "{step}{variable}第{percentile}百分位",
    ),
    "threshold_count": ("days with {tests}", "{tests}的天数"),
    "correlation": ("yearly correlation between {other} and the {measure}", "{measure}与{other}的逐年相关"),
    "analogues": ("similar years in {measure}", "{measure}的相似年"),
    "analogues of two": ("similar years in {other} and {measure}", "{measure}和{other}的相似年"),
    "multi_model": ("the models' change in {measure}", "{measure}的模式变化"),
    "value": ("{measure} per {group}", "每个{group}的{measure}"),
    "breakdown": ("{measure} by {group}", "各{group}的{measure}"),
    "rank": ("{group} with the {end} {measure}", "{measure}{end}的{group}"),
    "group_count of days": ("{group}s in which the {tests}", "{tests}的{group}"),
    "is": (" is ", ""),
    "group_count": ("{group}s with {tests}", "{tests}的{group}"),
    "compare": ("comparison of the {measure}", "{measure}的比较"),
    "find_date": ("{edge} {group} with {tests}", "{tests}的{edge}个{group}"),
    "find_date day": ("{edge} day with {tests}", "{tests}的{edge}天"),
    "find_date typical": ("each year's {edge} day with {tests}", "每年{tests}的{edge}天"),
    "spell": ("longest run of days with {tests}", "{tests}的最长连续天数"),
    "spells": ("runs of days with {tests}, of a length {length}", "{tests}且连续{length}的次数"),
}

_SPAN = ("{start_year}–{end_year}", "{start_year}–{end_year}年")
_YEARS = (
    f"This rests on {{years}} complete years of {_SPAN[0]}, with {{years_left_out}} left out",
    f"基于{_SPAN[1]}的{{years}}个完整年，剔除{{years_left_out}}年",
)
_BASE = ("{base_start_year}–{base_end_year}", "{base_start_year}–{base_end_year}年")
_INTERVAL = (
    "The {confidence_percent}% interval is {low} to {high} {u}",
    "{confidence_percent}%区间{low}至{high}{u}",
)
_SCATTER = (
    "The standard deviation between years is {standard_deviation} {u}",
    "年际标准差{standard_deviation}{u}",
)
_SAMPLES = (
    "This rests on {samples} values from {first_date} to {last_date}",
    "基于{first_date}至{last_date}的{samples}个值",
)
_GAPS = ("{missing_values} values of the series are missing", "序列缺测{missing_values}个")

_EXTREME_BASIS = (
    "This rests on {samples} values of {sampled_span}",
    "基于{sampled_span}的{samples}个值",
)
_DAYS = ("This rests on {days_with_data} {data_days} of {span}", "基于{span}的{days_with_data}天")
_GROUPS = (
    "This rests on {groups_used} complete {periods} of {span}, with {groups_left_out} left out",
    "基于{span}的{groups_used}个完整时段",
)
_SIDES = ("Each rests on its complete years within {span}{averaged}", "基于{span}各自的完整年")
_MISSING = ("Days missing in them: {missing_days}", "缺测{missing_days}天")
_NOT_COUNTED = ("Missing days are not counted", "缺测日不计入")
_ENDS_A_RUN = ("A missing day, or the period's edge, ends a run", "缺测日和时段边界会中断连续")

# Conclusion, basis, uncertainty. The conclusion follows the heading and a colon.
ANSWERS = {
    "spread": (
        (
            "a standard deviation of {standard_deviation} {u} between years, about a mean of {mean} {u}",
            "年际标准差{standard_deviation}{u}，多年平均{mean}{u}",
        ),
        _YEARS,
        _GAPS,
    ),
    "trend": (
        ("it {direction} by {slope_size} {u} per decade", "每十年{direction}{slope_size}{u}"),
        _YEARS,
        (
            "The trend is {verdict} (p {p_value}; {confidence_percent}% interval {slope_low} to {slope_high})",
            "趋势{verdict}（p{p_value}），{confidence_percent}%区间{slope_low}至{slope_high}",
        ),
    ),
    "extrapolation": (
        ("about {value} {u} in {target_year}, if the trend goes on", "{target_year}年约{value}{u}"),
        (
            f"This extends the {_SPAN[0]} line of {{slope_per_decade}} {{u}} per decade",
            f"基于{_SPAN[1]}的趋势",
        ),
        _INTERVAL,
    ),
    "anomaly": (
        (
            "{value} {u} against {base_mean} {u}, an anomaly of {anomaly} {u}{percent}",
            "{value}{u}，基准{base_mean}{u}，距平{anomaly}{u}{percent}",
        ),
        (
            f"The base period is {_BASE[0]}",
            f"基准期{_BASE[1]}",
        ),
        _INTERVAL,
    ),
    "return_level": (
        ("the {return_period}-year level is {level} {u}", "{return_period}年一遇值为{level}{u}"),
        _YEARS,
        (_INTERVAL[0] + "; this is a statistical estimate, not a forecast", _INTERVAL[1] + "，并非预报"),
    ),
    "quantile": (
        ("{value} {u}", "{value}{u}"),
        (f"This rests on {{samples}} values of {_SPAN[0]}", f"基于{_SPAN[1]}的{{samples}}个值"),
        _INTERVAL,
    ),
    "threshold_count": (
        (
            "{count} {days} in {span}{share}, and {per_year} in an average complete year",
            "共{count}天{share}，完整年年均{per_year}天",
        ),
        _YEARS,
        ("Single years range from {fewest} to {most} days", "各年为{fewest}至{most}天"),
    ),
    "threshold_count_one_year": (
        ("{count} {days}{in_year}{share}", "共{count}天{share}"),
        ("This rests on {days_with_data} days with data", "基于{days_with_data}天的数据"),
        ("A single complete year cannot say what is usual", "单个完整年不代表常年情况"),
    ),
    "threshold_count_short": (
        ("on {count} {days}{share}", "共{count}天{share}"),
        _DAYS,
        ("No year is complete, so there is no yearly figure", "没有完整年份，不给年均值"),
    ),
    "correlation": (
        ("r is {r}", "系数为{r}"),
        (_YEARS[0], f"基于{_SPAN[1]}的{{years}}年"),
        (
            "It is {verdict} (p {p_value}; {confidence_percent}% interval {low} to {high})",
            "相关{verdict}（p{p_value}）",
        ),
    ),
    "analogues": (
        (
            "the years nearest to {year} are {analogues.0.year}, {analogues.1.year} and {analogues.2.year}",
            "与{year}年最相似的是{analogues.0.year}、{analogues.1.year}和{analogues.2.year}年",
        ),
        _YEARS,
        ("Similar years need not be followed by similar ones", "相似不代表后续相同"),
    ),
    "multi_model": (
        ("the median is {medians}", "中位数{medians}"),
        (
            f"The base period is {_BASE[0]}, and {{scenarios.-1.agreeing}} of {{scenarios.-1.models}} models agree on the sign{{under}}",
            f"基准期{_BASE[1]}，{{scenarios.-1.agreeing}}/{{scenarios.-1.models}}个模式同向",
        ),
        (
            "Their quartiles are {scenarios.-1.lower_quartile} to {scenarios.-1.upper_quartile} {u}",
            "四分位{scenarios.-1.lower_quartile}至{scenarios.-1.upper_quartile}{u}",
        ),
    ),
    "multi_model_brief": (
        ("", "{medians}"),
        ("", f"基准{_BASE[1]}"),
        ("", "四分位总跨{lowest_quartile}至{highest_quartile}"),
    ),
    "mean": (("{mean} {u} in an average year", "多年平均{mean}{u}"), _YEARS, _SCATTER),
    "total": (
        ("{total} {u} in all, or {mean} {u} a year", "合计{total}{u}，年均{mean}{u}"),
        _YEARS,
        _SCATTER,
    ),
    "one_year": (("{mean} {u}", "{mean}{u}"), _SAMPLES, _GAPS),
    "mean_short": (
        ("{mean} {u}, with values from {minimum} to {maximum}", "{mean}{u}"),
        _SAMPLES,
        ("No year is complete, so this is not a climate normal", "没有完整年份，不代表气候态"),
    ),
    "highest": (("{highest_year}, at {highest} {u}", "{highest_year}年，为{highest}{u}"), _YEARS, _SCATTER),
    "lowest": (("{lowest_year}, at {lowest} {u}", "{lowest_year}年，为{lowest}{u}"), _YEARS, _SCATTER),
    "maximum": (("{maximum} {u} ({maximum_date})", "{maximum}{u}（{maximum_date}）"), _EXTREME_BASIS, _GAPS),
    "minimum": (("{minimum} {u} ({minimum_date})", "{minimum}{u}（{minimum_date}）"), _EXTREME_BASIS, _GAPS),
    "value": (("{value} {u}", "{value}{u}"), _DAYS, _MISSING),
    "value of a day": (
        (
            "{value} {u}, between a minimum of {minimum} {u} and a maximum of {maximum} {u}",
            "{value}{u}，日最低气温{minimum}{u}，日最高气温{maximum}{u}",
        ),
        ("This is a single day of {span}", "基于{span}的单日数据"),
        ("A single day cannot say what is usual", "单日不代表常年情况"),
    ),
    "value incomplete": (
        ("{value} {u} on the days that have data", "有数据的日子为{value}{u}"),
        _DAYS,
        ("The period is incomplete: {missing_days} days are missing", "时段不完整，缺测{missing_days}天"),
    ),
    "value of many": (
        ("{value} {u} on average", "平均{value}{u}"),
        _GROUPS,
        ("They range from {lowest} to {highest} {u}", "各时段为{lowest}至{highest}{u}"),
    ),
    "breakdown": (("{entries}", "{entries}"), _GROUPS, ("Their mean is {mean} {u}", "平均{mean}{u}")),
    "breakdown long": (
        (
            "from {ends.0.value} {u} in {ends.0.label} to {ends.1.value} {u} in {ends.1.label}, all in the chart",
            "从{ends.0.label}的{ends.0.value}到{ends.1.label}的{ends.1.value}{u}，详见图表",
        ),
        _GROUPS,
        ("Their mean is {mean} {u}", "平均{mean}{u}"),
    ),
    "rank": (("{from_rank}{entries}{ties}", "{from_rank}{entries}{ties}"), _GROUPS, _MISSING),
    "rank of one": (
        (
            "{entries}; {subject.label}, at {subject.value} {u}, ranks {rank} of {groups_used}",
            "{entries}；{subject.label}为{subject.value}{u}，排第{rank}",
        ),
        _GROUPS,
        _MISSING,
    ),
    "group_count": (
        ("{count} of {groups_used}{share}{labels}", "{groups_used}个中有{count}个{share}{labels}"),
        _GROUPS,
        _MISSING,
    ),
    "group_count of days": (
        ("{count} {days}{share}{a_year}{labels}", "共{count}天{share}{a_year}{labels}"),
        _DAYS,
        _NOT_COUNTED,
    ),
    "compare": (
        (
            "{entries}, so {ends.1.label} is above {ends.0.label} by {difference} {u}",
            "{entries}，{ends.1.label}比{ends.0.label}高出{difference}{u}",
        ),
        _SIDES,
        _MISSING,
    ),
    "compare low": (
        (
            "{entries}, so {ends.0.label} is below {ends.1.label} by {difference} {u}",
            "{entries}，{ends.0.label}比{ends.1.label}低{difference}{u}",
        ),
        _SIDES,
        _MISSING,
    ),
    "compare equal": (("{entries}, which are equal", "{entries}，两者相同"), _DAYS, _MISSING),
    "find_date": (("{entries}{season_date}", "{entries}{season_date}"), _DAYS, _NOT_COUNTED),
    "find_date typical": (
        (
            "{groups.0.label} on average, from {earliest_date} at the earliest to {latest_date} at the latest",
            "平均{groups.0.label}，最早{earliest_date}，最晚{latest_date}",
        ),
        ("This rests on {years} years of {span} that had such a day", "基于{years}年"),
        _NOT_COUNTED,
    ),
    "spell": (("{entries}", "{entries}"), _DAYS, _ENDS_A_RUN),
    "spells": (("{count}, and the longest is {entries}", "共{count}次，最长为{entries}"), _DAYS, _ENDS_A_RUN),
    "none": (("there is none", "没有"), _DAYS, _NOT_COUNTED),
}
PARTS = {
    "entry": ("{#.label}, at {#.value} {u}", "{#.label}，{#.value}{u}"),
    "listed entry": ("{#.label} ({#.value} {u})", "{#.label}{#.value}{u}"),
    "in_year": (" in {span}", ""),
    "averaged": (", as their mean", ""),
    "run": ("{#.value} {u} ({#.label})", "{#.value}{u}（{#.label}）"),
    "share": (" ({share_percent}%)", "（占{share_percent}%）"),
    "a_year": (", or {per_year} in an average year", "，年均{per_year}天"),
    "from_rank": ("at rank {first_rank}, ", "第{first_rank}位是"),
    "ties": (
        ", tied with {tie_count} more, first {ties.0.label}",
        "，另有{tie_count}个并列，如{ties.0.label}",
    ),
    "first season_date": ("; from July on, it is {other.label}", "；下半年首次为{other.label}"),
    "last season_date": ("; up to June, it is {other.label}", "；上半年末次为{other.label}"),
    "other single": (
        "Of single periods it is {other.label}, at {other.value} {u}",
        "单个时段则是{other.label}（{other.value}）",
    ),
    "other typical": (
        "On average over the years it is {other.label}, at {other.value} {u}",
        "按多年平均则是{other.label}（{other.value}）",
    ),
    "scaled": (
        ", and totals are scaled up for the days missing",
        "，总量已按缺测日折算",
    ),
}
PROJECTION = ("; this is a projection, not a forecast", "，是预估而非预报")
NOTES = {
    "coarse": (", on a grid thinned by {stride}", "，网格抽稀{stride}倍"),
    "simulated": (" (simulated data)", "（模拟数据）"),
    "model_mean": (", in the mean of {models} models", "，{models}模式平均"),
}

SOURCE = {
    "files": (
        "The {step} values come from {files}, on the {calendar} calendar, for {span}. ",
        "{step}数据来自{files}，日历为{calendar}，时段{span}。",
    ),
    "points": (
        "Stations or cells used: {points}; cells are weighted by area. ",
        "使用{points}个站点或格点，格点按面积加权。",
    ),
    "models": (
        "Models: {models}; series, with runs and scenarios: {runs}. ",
        "共{models}个模式、{runs}条序列。",
    ),
    "derived": (
        "The variable is derived from the file's other temperatures. ",
        "该变量由文件中的其他气温推算。",
    ),
    "outline": ("The place is a coarse built-in outline. ", "该地点使用内置的粗略边界。"),
    "quality": (
        "Values missing: {missing_values}; impossible and removed: {impossible_values}; flagged as outliers and kept: {outliers}.",
        "缺测{missing_values}个，剔除不可能值{impossible_values}个，标记并保留离群值{outliers}个。",
    ),
}
_SEN = (
    "The slope is Theil-Sen's. The Mann-Kendall variance is multiplied by {variance_factor} for an autocorrelation of {autocorrelation}.",
    "斜率用Theil-Sen估计；Mann-Kendall检验的方差按自相关{autocorrelation}乘以{variance_factor}。",
)
METHODS = {
    "trend": _SEN,
    "extrapolation": (
        _SEN[0] + " The line is then continued to {target_year}.",
        _SEN[1] + "再把直线延长到{target_year}年。",
    ),
    "anomaly": (
        f"The mean of {{span}} minus the mean of the {{base_years}} complete years of {_BASE[0]}.",
        f"{{span}}的均值减去{_BASE[1]}中{{base_years}}个完整年的均值。",
    ),
    "return_level": (
        "A GEV is fitted to {years} yearly extremes by maximum likelihood (shape {shape}). The interval is from the profile likelihood.",
        "用极大似然法对{years}个年极值拟合GEV分布（形状参数{shape}），区间来自轮廓似然。",
    ),
    "quantile": (
        "Linear interpolation between the {samples} sorted values.",
        "对排序后的{samples}个值做线性插值。",
    ),
    "threshold_count": (
        "Each of {days_with_data} days is compared with the threshold. The yearly figure uses complete years.",
        "逐一比较{days_with_data}天与阈值；年均值只用完整年。",
    ),
    "correlation": (
        "Pearson's correlation of yearly values, tested on {effective_years} effective years.",
        "逐年值的Pearson相关，按有效年数{effective_years}检验。",
    ),
    "analogues": (
        "Years are ranked by their distance from {year}, in standard deviations.",
        "按与{year}年的标准化距离排序。",
    ),
    "multi_model": (
        f"Runs are averaged within each model. Each model's change is its mean of {{span}} minus that of {_BASE[0]}.",
        f"先平均各模式的成员，再用{{span}}的均值减去{_BASE[1]}的均值。",
    ),
    "describe": (
        "Means use complete years where there are any. Extremes use all {samples} values.",
        "均值优先用完整年；极值用全部{samples}个值。",
    ),
}
GROUPED = (
    "The days are selected, grouped, and each group reduced to one value. A group counts only if it is nearly complete, and its total is scaled up for its missing days. December belongs to the next year's winter.",
    "先选取日期，再分组，每组归结为一个值。只用基本完整的组，其总量按缺测天数折算。十二月计入次年冬季。",
)
COMPLETENESS = (
    " Incomplete years left out: {years_left_out}. December belongs to the next year's winter.",
    "剔除不完整年份{years_left_out}个；十二月计入次年冬季。",
)
CAVEATS = {
    "trend": (
        "Without the correction, p {p_value_uncorrected}. Changes of site or instrument are not allowed for.",
        "未修正时p{p_value_uncorrected}。未考虑迁站或仪器变更。",
    ),
    "extrapolation": (
        "It assumes that the line holds; the trend itself is {verdict}.",
        "前提是直线趋势不变；趋势本身{verdict}。",
    ),
    "anomaly": (
        "Years of the base period scatter by {base_standard_deviation} {u}.",
        "基准期年际标准差为{base_standard_deviation}{u}。",
    ),
    "return_level": (
        "The chance is {chance_percent}% in each year, if the climate is steady.",
        "假定气候平稳，每年发生的概率为{chance_percent}%。",
    ),
    "quantile": (
        "Neighbouring values are alike, so the true interval is wider.",
        "相邻值并不独立，实际区间更宽。",
    ),
    "threshold_count": ("Missing days are not counted.", "缺测日不计入。"),
    "correlation": (
        "Without the trends it is {r_detrended}. Correlation does not show cause.",
        "去趋势后为{r_detrended}。相关不代表因果。",
    ),
    "analogues": (
        "The nearest is {analogues.0.distance} standard deviations away.",
        "最近的年份相距{analogues.0.distance}个标准差。",
    ),
    "multi_model": (
        "Models share code, so their spread is not a probability.",
        "模式之间并不独立，其离散度不是概率。",
    ),
    "describe": ("Changes of site or instrument are not allowed for.", "未考虑迁站或仪器变更。"),
}
COMPARISONS = {
    "ends": (
        "The yearly value averages {early_mean} {u} up to {early_end_year}, and {late_mean} {u} from {late_start_year}.",
        "{early_end_year}年及以前平均{early_mean}{u}，{late_start_year}年起平均{late_mean}{u}。",
    ),
    "base": (
        f"The mean is {{value}} {{u}}, against {{base_mean}} {{u}} in {_BASE[0]}.",
        f"均值{{value}}{{u}}，{_BASE[1]}为{{base_mean}}{{u}}。",
    ),
    "rank": (
        " It ranks {rank} from the top among {ranked_years} years.",
        "在{ranked_years}年中从高到低排第{rank}。",
    ),
    "scenario": (
        "{#.scenario}: median {#.median} {u}, quartiles {#.lower_quartile} to {#.upper_quartile}; {#.agreeing} of {#.models} models agree, {#.models_left_out} left out. ",
        "{#.scenario}：中位数{#.median}{u}，四分位{#.lower_quartile}至{#.upper_quartile}，{#.agreeing}/{#.models}个模式同向，剔除{#.models_left_out}个。",
    ),
    "groups": ("The chart sets the groups side by side.", "各组的对比见图表。"),
    "none": ("The span is too short to compare its start with its end.", "时段太短，无法比较前后。"),
}

QUESTIONS = {
    "variable": ("Which variable do you mean?", "您指哪个变量？"),
    "second": (
        "Correlated with what? Name both variables, or both places.",
        "与什么相关？请给出两个变量或两个地点。",
    ),
    "place": ("Which place do you mean?", "您指哪个地点？"),
    "unknown_place": (
        "I do not know “{words}” as a place. Which place do you mean?",
        "我不认识“{words}”这个地点。您指哪里？",
    ),
    "words": (
        "I did not understand “{words}”, and will not answer another question instead. Please say it another way.",
        "我没有理解“{words}”，不想答非所问。请换个说法。",
    ),
    "unused": (
        "I cannot combine “{words}” with the rest of the question. Please ask for one thing at a time.",
        "我无法把“{words}”与问题的其余部分合在一起计算。请一次只问一件事。",
    ),
    "date": (
        "“{words}” is no date, or could be more than one. Please write it like 2010-07-04.",
        "“{words}”不是有效日期，或有多种读法。请写成2010-07-04的形式。",
    ),
    "period": ("Which years do you mean?", "您指哪些年份？"),
    "year": ("Which year do you mean?", "您指哪一年？"),
    "threshold": ("Which threshold do you mean, with its unit?", "阈值是多少？请带单位。"),
    "percentile": ("Which percentile do you mean?", "您指第几百分位？"),
    "return_period": ("Which return period do you mean?", "您指多少年一遇？"),
    "scenario": ("Which scenario do you mean?", "您指哪个情景？"),
    "model": ("This needs a single model. Which one?", "这需要单个模式。用哪一个？"),
    "yearly values": (
        "The data has one value a year. Is each that year's maximum, or its total or mean? If maxima, add “the values are yearly maxima”.",
        "数据每年只有一个值。它是当年的最大值，还是总量或平均值？如是最大值，请补充“数据是年最大值”。",
    ),
    "reading": ("{words}", "文件有不止一种读法，请更正：{words}"),
    "units": (
        "The data states no usable units for {words}. What are they?",
        "数据没有给出{words}的可用单位。单位是什么？",
    ),
    "operator": ("What would you like to know about it?", "您想了解它的哪方面？"),
}
OPTIONS = {
    "yearly values": (["the values are yearly maxima"], ["数据是年最大值"]),
    "go on": (["go on without it"], ["忽略并继续"]),
    "past": (["the last 10 years", "the last 30 years", "all years"], ["最近10年", "最近30年", "全部年份"]),
    "future": (
        ["the next 10 years", "mid-century", "the end of the century"],
        ["未来10年", "本世纪中叶", "本世纪末"],
    ),
    "year": (["the latest year"], ["最近一年"]),
    "percentile": (["90th percentile", "99th percentile"], ["第90百分位", "第99百分位"]),
    "return_period": (["20-year level", "50-year level"], ["20年一遇", "50年一遇"]),
    "operator": (["the average", "the trend"], ["平均值", "趋势"]),
}
REFUSALS = {
    "outside": (
        "That is outside what I can compute. For temperature, rain, wind and pressure I give values, rankings, counts, spells, "
        "dates, comparisons, trends, anomalies, quantiles, return levels, model spreads, correlations, similar years and extrapolations.",
        "这超出了我能计算的范围。我能对气温、降水、风速和气压做取值、排名、计数、连续天数、日期、比较、趋势、距平、分位数、重现期、多模式统计、相关、相似年和外推。",
    ),
    "no_answer": (
        "There is no answer to explain yet. Ask a question first.",
        "还没有可以解释的结果，请先提问。",
    ),
    "no_variable": ("The data has no {variable}. It has: {held}.", "数据中没有{variable}，只有：{held}。"),
    "no_scenario": (
        "The data does not have that scenario or model. It has: {held}.",
        "数据中没有该情景或模式，只有：{held}。",
    ),
    "no_place": ("The data has nothing at that place.", "数据没有覆盖该地点。"),
    "too_short": (
        "This needs at least {needed} complete years, and the data has {found} for it.",
        "这至少需要{needed}个完整年，而可用的只有{found}个。",
    ),
    "incomplete": (
        "That period has no complete year, which takes 90% of the days and half of each month. Ask about a season or a month.",
        "该时段没有完整年（需有90%的天数，且每月不少于一半）。可改问某个季节或月份。",
    ),
    "whole_months": (
        "That takes whole months and one threshold, not single dates or further conditions.",
        "该计算只支持整月和一个阈值，不支持具体日期或附加条件。",
    ),
    "too_few": ("The data has only {found} to rank.", "可供排名的只有{found}个。"),
    "too_long": ("This takes at most {most} years. Name a period.", "最多支持{most}年，请指定时段。"),
    "beyond": (
        "The data covers {first}–{last}, which does not hold those years.",
        "数据只覆盖{first}–{last}年，不含所问年份。",
    ),
    "no_seasons": (
        "The data has one value a year, so it has no months or seasons.",
        "数据每年只有一个值，无法区分月份或季节。",
    ),
    "no_days": (
        "This needs daily values, and the data is monthly or yearly.",
        "这需要逐日数据，而数据是逐月或逐年的。",
    ),
    "no_values": ("The data has too few values in that period, or none.", "该时段的数据太少或没有数据。"),
    "no_year": ("{year} is not a complete year of the data.", "{year}年不是数据中的完整年。"),
    "no_second": ("A correlation needs a second series.", "相关分析需要第二条序列。"),
    "constant": ("The values do not vary, so this cannot be computed.", "数值没有变化，无法计算。"),
    "few_models": (
        "This needs at least {needed} models that cover both periods.",
        "这至少需要{needed}个覆盖两个时段的模式。",
    ),
    "too_rare": (
        "That level is beyond the {most}-year level, the furthest that this data supports.",
        "该值超过了数据所能支持的{most}年一遇水平。",
    ),
    "too_common": (
        "That level is passed nearly every year. Ask for a count of days instead.",
        "该值几乎每年都会出现，请改问天数。",
    ),
    "wrong_units": ("{units} is not a unit of this variable.", "{units}不是该变量的单位。"),
    "invalid": ("I cannot use these arguments: {cause}.", "参数无效：{cause}。"),
}
