"""Every sentence of the analyst, in English and Chinese. `{name}` is a field of a call, or a phrase built from one."""

# ruff: noqa: E501

NAMES = {
    "air_temperature": ("mean temperature", "平均气温"),
    "air_temperature_max": ("daily maximum temperature", "日最高气温"),
    "air_temperature_min": ("daily minimum temperature", "日最低气温"),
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
    "max": ("the yearly maximum of {}", "{}年最大值"),
    "min": ("the yearly minimum of {}", "{}年最小值"),
    "count": ("the count of days with {}", "{}的天数"),
    "hour": ("sub-daily", "日内"),
    "day": ("daily", "逐日"),
    "month": ("monthly", "逐月"),
    "year": ("yearly", "逐年"),
}
SEASONS = {12: ("winter", "冬季"), 3: ("spring", "春季"), 6: ("summer", "夏季"), 9: ("autumn", "秋季")}
CHINESE_MONTHS = [
    "一月",
    "二月",
    "三月",
    "四月",
    "五月",
    "六月",
    "七月",
    "八月",
    "九月",
    "十月",
    "十一月",
    "十二月",
]
UNITS = {
    "degC": ("°C", "°C"),
    "degF": ("°F", "°F"),
    "m s-1": ("m/s", "m/s"),
    "days": ("days", "天"),
    "inch": ("in", "英寸"),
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

# Conclusion, basis, uncertainty.
ANSWERS = {
    "trend": (
        ("{subject} {direction} by {slope_size} {u} per decade", "{subject}每十年{direction}{slope_size}{u}"),
        _YEARS,
        (
            "The trend is {verdict} (p {p_value}; {confidence_percent}% interval {slope_low} to {slope_high})",
            "趋势{verdict}（p{p_value}），{confidence_percent}%区间{slope_low}至{slope_high}",
        ),
    ),
    "extrapolation": (
        (
            "If the trend goes on, {subject} is about {value} {u} in {target_year}",
            "按趋势外推，{target_year}年{subject}约{value}{u}",
        ),
        (
            f"This extends the {_SPAN[0]} line of {{slope_per_decade}} {{u}} per decade",
            f"基于{_SPAN[1]}的趋势",
        ),
        _INTERVAL,
    ),
    "anomaly": (
        (
            "In {span}, {subject} is {value} {u}, an anomaly of {anomaly} {u}{percent}",
            "{span}{subject}为{value}{u}，距平{anomaly}{u}{percent}",
        ),
        (f"The base period is {_BASE[0]}, with a mean of {{base_mean}} {{u}}", f"基准期{_BASE[1]}"),
        _INTERVAL,
    ),
    "return_level": (
        (
            "The {return_period}-year level of {subject} is {level} {u}",
            "{subject}{return_period}年一遇值为{level}{u}",
        ),
        _YEARS,
        (_INTERVAL[0] + "; this is a statistical estimate, not a forecast", _INTERVAL[1] + "，并非预报"),
    ),
    "quantile": (
        ("Percentile {percentile} of {subject} is {value} {u}", "{subject}第{percentile}百分位为{value}{u}"),
        (f"This rests on {{samples}} values of {_SPAN[0]}", f"基于{_SPAN[1]}的{{samples}}个值"),
        _INTERVAL,
    ),
    "threshold_count": (
        (
            "{subject} is {condition} on {count} days in {span}, and on {per_year} in an average complete year",
            "{subject}{condition}共{count}天，完整年年均{per_year}天",
        ),
        _YEARS,
        ("Single years range from {fewest} to {most} days", "各年为{fewest}至{most}天"),
    ),
    "threshold_count_one_year": (
        ("{subject} is {condition} on {count} days in {span}", "{span}{subject}{condition}共{count}天"),
        ("This rests on {days_with_data} days with data", "基于{days_with_data}天的数据"),
        ("A single complete year cannot say what is usual", "单个完整年不代表常年情况"),
    ),
    "threshold_count_short": (
        ("{subject} is {condition} on {count} days", "{subject}{condition}共{count}天"),
        ("This rests on {days_with_data} days of {span}", "基于{span}的{days_with_data}天"),
        ("No year is complete, so there is no yearly figure", "没有完整年份，不给年均值"),
    ),
    "correlation": (
        ("{subject} has a correlation of {r} with {other}", "{subject}与{other}的相关系数为{r}"),
        (_YEARS[0], f"基于{_SPAN[1]}的{{years}}年"),
        (
            "It is {verdict} (p {p_value}; {confidence_percent}% interval {low} to {high})",
            "相关{verdict}（p{p_value}）",
        ),
    ),
    "analogues": (
        (
            "In {subject}{also}, the years nearest to {year} are {analogues.0.year}, {analogues.1.year} and {analogues.2.year}",
            "{subject}{also}与{year}年最相似的是{analogues.0.year}、{analogues.1.year}和{analogues.2.year}年",
        ),
        _YEARS,
        ("Similar years need not be followed by similar ones", "相似不代表后续相同"),
    ),
    "multi_model": (
        (
            "In {span}, the models' median change in {subject} is {medians}",
            "{span}{subject}变化中位数：{medians}",
        ),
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
        ("", "{span}{subject}变化{medians}"),
        ("", f"基准{_BASE[1]}"),
        ("", "四分位总跨{lowest_quartile}至{highest_quartile}"),
    ),
    "mean": (("{subject} averages {mean} {u}{a_year}", "{subject}{a_year}为{mean}{u}"), _YEARS, _SCATTER),
    "one_year": (("In {span}, {subject} is {mean} {u}", "{span}{subject}为{mean}{u}"), _SAMPLES, _GAPS),
    "mean_short": (
        ("{subject} averages {mean} {u}, from {minimum} to {maximum}", "{subject}为{mean}{u}"),
        _SAMPLES,
        ("No year is complete, so this is not a climate normal", "没有完整年份，不代表气候态"),
    ),
    "highest": (
        (
            "{subject} is highest in {highest_year}, at {highest} {u}",
            "{subject}最高的是{highest_year}年，为{highest}{u}",
        ),
        _YEARS,
        _SCATTER,
    ),
    "lowest": (
        (
            "{subject} is lowest in {lowest_year}, at {lowest} {u}",
            "{subject}最低的是{lowest_year}年，为{lowest}{u}",
        ),
        _YEARS,
        _SCATTER,
    ),
    "maximum": (
        (
            "The highest single value of {subject} is {maximum} {u} ({maximum_date})",
            "{subject}{step}最大值为{maximum}{u}（{maximum_date}）",
        ),
        (
            "This rests on {samples} values of {first_year}–{last_year}",
            "基于{first_year}–{last_year}年的{samples}个值",
        ),
        _GAPS,
    ),
    "minimum": (
        (
            "The lowest single value of {subject} is {minimum} {u} ({minimum_date})",
            "{subject}{step}最小值为{minimum}{u}（{minimum_date}）",
        ),
        (
            "This rests on {samples} values of {first_year}–{last_year}",
            "基于{first_year}–{last_year}年的{samples}个值",
        ),
        _GAPS,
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
    "number": (
        "I could not tell what “{words}” stands for. Please ask again with one period and with units.",
        "我不确定“{words}”指什么。请只给一个时段并写明单位。",
    ),
    "period": ("Which years do you mean?", "您指哪些年份？"),
    "year": ("Which year do you mean?", "您指哪一年？"),
    "threshold": ("Which threshold do you mean, with its unit?", "阈值是多少？请带单位。"),
    "percentile": ("Which percentile do you mean?", "您指第几百分位？"),
    "return_period": ("Which return period do you mean?", "您指多少年一遇？"),
    "scenario": ("Which scenario do you mean?", "您指哪个情景？"),
    "model": ("This needs a single model. Which one?", "这需要单个模式。用哪一个？"),
    "units": (
        "The data states no usable units for {words}. What are they?",
        "数据没有给出{words}的可用单位。单位是什么？",
    ),
    "operator": ("What would you like to know about it?", "您想了解它的哪方面？"),
}
OPTIONS = {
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
        "That is outside what I can compute. I give averages, trends, anomalies, quantiles, threshold counts, return levels, "
        "model spreads, correlations, similar years and extrapolations of temperature, rain, wind and pressure.",
        "这超出了我能计算的范围。我能对气温、降水、风速和气压做描述、趋势、距平、分位数、阈值计数、重现期、多模式统计、相关、相似年和外推。",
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
    "no_values": ("The data has no values in that period.", "该时段没有数据。"),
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
