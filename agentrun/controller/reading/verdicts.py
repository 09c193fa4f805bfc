"""Reads whether a note upholds a report of trouble or a notice. Written from the training split alone.

A note is a clause in a frame, and its sign is the product of theirs. A clause's sign is its topic's (the trouble,
or something opposed to it), reversed by each word that ends or negates. Unknown words lower the confidence.
"""

import re
from datetime import UTC, datetime
from itertools import pairwise
from typing import Literal

from dateutil.parser import parse


def _lexicon(**kinds: str) -> dict[str, str]:
    """Each phrase's kind, by every regular form of its first word. A form that is listed outright wins."""
    listed = {phrase: kind for kind, phrases in kinds.items() for phrase in phrases.split()}
    forms: dict[str, str] = {}
    for phrase, kind in listed.items():
        word, gap, rest = phrase.partition("_")
        if len(word) > 2 and kind not in ("negation", "filler"):
            stems = (word, word.removesuffix("e"), word + word[-1], re.sub("y$", "i", word))
            forms |= {stem + end + gap + rest: kind for stem in stems for end in ("s", "es", "ed", "ing")}
    return forms | listed


_NEGATIONS = """not no never none nothing nobody neither nor cannot hardly scarcely without far_from anything_but
    yet_to still_to fail_to fails_to failed_to unable impossible refuse_to refuses_to refused_to decline_to
    declined_to"""
_FILLERS = """a an the this that these those its our their his her your my we us you they them he she i there here is
    are was were be been being has have had do does did can could will would shall should may must to of in on at for
    by with from as all any some every each both and or but so now then today yesterday morning night last already
    again just only also very quite fully entirely indeed since what who which one earlier please further duty
    engineer engineers team staff director board office desk manager chief still yet ever more than at_all"""
_CLAUSE = _lexicon(
    negation=f"""{_NEGATIONS} no_longer little too_early too_soon still_to_come to_come planned promised supposed_to
    except but_us but_this but_ours but_here beyond outside""",
    filler=f"""{_FILLERS} same able check second latest call nothing_but no_more_than nothing_more_than merely
    confined limited sending until need called area site district period date time sent new long month week
    version""",
    trouble="""it fault trouble problem error issue defect glitch bug outage failure symptom incident alert alarm
    report warning notice ticket case change cause recurrence relapse disruption degradation anomaly concern complaint
    order rule amendment instruction memo matter maintenance work_that_would_cause_it bias drift onset fear worry
    noise gap damage""",
    rival="""fix repair restart reboot reset patch workaround remedy cure solution replacement spare part rollback
    all_clear improvement recovery progress correction mitigation output data reading service feed product value
    measurement sensor instrument equipment normal_service normal_operation normal_working normality retraction
    withdrawal cancellation repeal revocation suspension postponement deferral delay exemption exception waiver appeal
    objection veto challenge denial expiry reversal way_round way_around loophole handbook manual pause freeze stay
    moratorium ban protest refusal rejection upgrade last_day deadline end_date""",
    ends="""stop end cease lapse expire fail cancel withdraw withdrew withdrawn retract revoke rescind repeal annul
    void null reject refuse deny decline dismiss overrule override overrode overridden overturn supersede outrank
    trump replace quash scrap drop shelve abandon discard lift remove eliminate close shut suspend postpone defer
    delayed vetoed waive reverse revert undo undone undid roll_back back_out put_back put_off push_back call_off
    torn_up tore_up strike_out struck_out struck_down struck_off thrown_out threw_out turn_down vote_down set_aside
    run_out ran_out wear_off worn_off wore_off fall_through fell_through die disappear vanish subside abate fade gone
    gone_away go_away went_away over behind_us past history lost block defeat ignore disregard wrong false mistake
    mistaken in_error erroneous spurious baseless groundless bogus forged fake imaginary obsolete outdated out_of_date
    stale dead defunct moot premature useless in_vain wait await pending on_hold on_order overdue missing absent lack
    optional rule_out disprove refute contradict avert prevent precedence_over priority_over prevail_over give_way
    gave_way yield down free rid dormant hypothetical terminate halt disown countermand give_up given_up gave_up
    taken_off take_down taken_down taken_back took_back went_against ruled_against throw_out tear_up laid_aside bin
    axe kill nullify waved_away relax retire sidestep bypass debunk discredit cut_short broke_down broken_down
    come_undone came_undone exaggerate misread misplaced""",
    unreal="""hoax forgery rumour rumor hearsay gossip draft proposal suggestion drill exercise rehearsal speculation
    misprint typo idea advice option joke test trial""",
    lasts="""apply bind bound hold held stand stood persist continue remain last_until linger recur return resume
    come_back came_back back gone_back went_back go_on going_on gone_on carry_on ongoing under_way underway begin
    began begun start commence reappear resurface reopen open active live alive present current real genuine authentic
    true right correct accurate valid official final firm definite binding mandatory compulsory in_force into_force
    effect effective in_place operative confirm verify uphold upheld approve sign countersign endorse ratify adopt
    accept agree authorise authorize enact enforce grant allow reinstate restore renew extend revive reissue
    brought_forward succeed success successful work help did_its_work did_its_job did_the_trick done made found find
    arrive fit install deploy survive outlast outlive withstood prevail win won with_us plan_on follow obey heed
    comply act_on count cover include concerns govern reproduce see seen saw show detect happen occur exist spread
    reach run available trust rely reliable trustworthy usable use safe sound good justified founded still_there
    still_here go_ahead goes_ahead went_ahead keep kept make_a_difference difference meant_for appear flare_up crop_up
    take_over taken_over took_over take_hold took_hold bear_out bore_out borne_out carry_out policy law force weight
    precedence priority sustain favour on_the_books corroborate substantiate vindicate reaffirm renewal approval
    signature backing support authority legitimate mandate require oblige subject_to honour respect observe implement
    introduce publish receive obtain secure enjoy plague linger endure resist believe depend_on dependable reflect
    match immediate at_once intact usable ready came come""",
    well="""fixed repaired mend cured resolve solve corrected rectify remedied patched replaced clear clear_up recover
    heal improve sort_out put_right set_right dealt_with normal healthy fine well clean fit_for_use in_order
    as_it_should within_limits within_tolerance spared escape exempt excuse exclude harmless finish complete pass
    settle within_range in_tolerance up_and_running""",
    ill="""brought_back bring_back affect faulty broken broke break defective degrade impair corrupt bad worse worsen
    suspect spoil spoilt suffer hit amiss abnormal biased distort out_of_order out_of_service out_of_tolerance
    out_of_action outside_limits outside_tolerance out_of_range offline at_fault misbehave erratic damaged flawed
    avoid caution""",
    elsewhere="""other another elsewhere different coast neighbour neighbouring next_door sister test_copy test_system
    test_feed test_server staging sandbox archive backup last_year last_month last_week next_month next_week next_year
    next_season tomorrow someone_else somewhere_else""",
)
_CLAUSE |= _lexicon(
    rival=" ".join(
        f"{age}_{what}"
        for age in ("standing", "usual", "old", "original", "normal", "earlier", "previous", "later", "newer")
        for what in ("terms", "rules", "notice", "order", "arrangements")
    )
)
_IN_LOG = _lexicon(lasts="pass clear settle complete issued", ends="changed alter")
_FRAME = _lexicon(
    negation=f"""{_NEGATIONS} deny denies denied denial doubt doubts doubted dispute disputes disputed question
    questioned contest wrong wrongly false falsely mistake mistaken mistakenly error erroneous erroneously ignore
    disregard forget discard dismiss dismissed reject rejected retract retracted retraction withdraw withdrawn
    withdrew take_back took_back taken_back strike struck delete cross_out scratch cancel cancelled drop myth lie lied
    fiction nonsense baseless groundless rule_out ruled_out rules_out disprove disproved disproves refute refuted
    refutes contradict contradicts contradicted opposite reverse contrary otherwise misleading misled misinformed
    erred disown pretend wish stop stopped used_to seemed imagined overturned out_of_date void no_longer less beyond
    fabrication invented misreported misconception recant revoke revoked rescind scrap abandon amiss until""",
    filler=f"{_FILLERS} it out be_advised make_no_mistake anyone whoever people those if about up",
    affirms="""confirm note true truth right rightly correct correctly accurate so case fact certain sure clear
    believe think thought say said tell told state statement claim report message rumour word idea suggest suggestion
    notion belief know known show shown prove proof find found verify establish agree accept admit stand stand_by
    repeat maintain insist assure assume suppose trust check evidence update bear_out borne_out hold held turn_out
    remain aware remember rest_assured announce write wrote heard ask answer yes founded record inform support imagine
    conclude conclusion declare assert assertion allege acknowledge concede vouch reason plain""",
)
_DATE = re.compile(
    r"\d\d? (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*,? (?:at )?\d\d:\d\d(?: utc)?"
)
_REPORTS = (
    r"claims?|reports?|rumou?rs?|statements?|notes?|messages?|word|talk|news|idea|belief|suggestions?|story"
    r"|denial"
)
_VERB = (
    r"is|are|was|were|has|have|had|proved?|proves|turn(?:s|ed)? out|stands?|holds?|should|must|can|did|does"
    r"|got|spoke"
)
_PLAINER = {
    r"\b(?:attempt|bid|move|motion|request|effort|plan|proposal|decision|vote|order)s? to \w+ it(?: down)?": "appeal",
    r"\b(?:report|news|notice|word|talk|sign|trace)s? of |^it is (?=[a-z]+ to )": "",
    r"\b(\w+) it (out|off|up|down|back|right|aside|away)\b": r"\1 \2 it",
    r"\b(?:after|since) @": "from @",
    r"changed? (?:nothing|little)": "did not help",
    r"changed? anything": "help",
    r"(nothing has|not) changed": r"\1 ended",
    r"unchanged|the same(?: as before)?$": "ongoing",
    r"(?:is|was) more than an? .*|.*\b(?:not (?:only|just)|as well as)\b.*": "holds",
    r"(nothing|little|something|anything) (?:is |was )?wrong": r"\1 amiss",
    r"\b(?:parts?|fix|patch) (?:is|are) in(?= and|$)": "fix works",
}


def _kinds(text: str, lexicon: dict[str, str]) -> list[str]:
    """The kind of each phrase in turn, the longest first. A known word with un- or in- is its negation."""
    words, kinds = re.findall("[a-z]+", text), []
    while words:
        size = next((n for n in (5, 4, 3, 2) if "_".join(words[:n]) in lexicon), 1)
        phrase, words = "_".join(words[:size]), words[size:]
        root = re.sub("^(?:un|in|dis)(?=.{3})", "", phrase)
        if phrase not in lexicon and lexicon.get(root, "filler") != "filler":
            kinds += ["negation", lexicon[root]]
        else:
            kinds.append(lexicon.get(phrase, "unknown"))
    return [kind for kind in kinds if kind != "filler"]


def _sureness(kinds: list[str]) -> float:
    return (1, 0.75, 0.5)[min(kinds.count("unknown"), 2)]


def _assent(words: str) -> float:
    kinds = _kinds(words, _FRAME)
    return (-1) ** kinds.count("negation") * _sureness(kinds * 2)  # One strange word can turn a frame round.


def _unframe(note: str) -> tuple[float, str]:
    """How far the frame affirms its clause, and the clause."""
    note = re.sub("^that ", "the claim that ", note)
    that = re.search(rf" (?:that|whether)(?! (?:{_VERB}|would|will|caused?)\b) ", note)
    lead, clause = (note[: that.start()], note[that.end() :]) if that else ("", note)
    opening = re.match(r"(.+)(?::| -) (.+)", note) or re.match(r"((?:we|i) [^,]+), (?:and|but) (.+)", note)
    if (
        not that
        and not re.search("[,:]", note)
        and (said := re.match(r"([^,;:]+ (?:says?|said|claims?|claimed|thought|thinks?)) (.+)", note))
    ):
        lead, clause = said.groups()
    elif not that and (
        opening := opening or re.match(r"([^,]+), (?!not |but |and |as |or |which )(.+)", note)
    ):
        lead, clause = opening.groups()
        lead = re.split("[,;.] ", lead)[-1]
        # "Ignore other messages:" speaks of something else; "Ignore this:" and "False:" speak of the clause.
        if not re.search(r"follow|next|\bthis\b|^(?:not )?\w+$|wrongly|falsely", lead):
            lead = ""
    lead = re.sub(
        r"(?:contrary to|despite|in spite of|whatever) (?!(?:the )?(?:fact|truth|evidence)).*?, |.*[:;.] ",
        "",
        lead,
    )
    assent = _assent(lead)
    is_subject = re.match(
        rf"(?:those|any\w+|people|\w+one) who|whoever|to \w+$|(?:(?:the|any|our|an?) )?(?:\w+ )?(?:{_REPORTS})$",
        lead,
    )
    after = re.match(r"(.+?)(?:[;.?:]| -|,(?! not)) (.+)", clause)
    if is_subject and not re.match("please|ignore|disregard|forget|we ", lead):
        verbs = list(
            re.finditer(
                rf"(?<!to)(?<!should)(?<!must)(?<!can)(?<!not) (?:{_VERB})\b", after[1] if after else clause
            )
        )
        if verbs and len(clause[: verbs[-1].start()].split()) > 1:
            cut = verbs[-1].start()
            return assent * _assent(clause[cut : after.end(1) if after else None]), clause[:cut]
    if (
        after
        and {"negation", "affirms"} & set(kinds := _kinds(after[2], _FRAME))
        and kinds.count("unknown") < 2
    ):
        remark = _assent(re.split("[,;:] ", after[2])[-1])
        judges_speaker = re.search(r"\b(?:they|we|he|she|wrongly|rightly)\b", after[2]) and re.search(
            "den[iy]|doubt|disput", lead
        )
        return remark * assent if judges_speaker else remark, after[1]
    return assent / 2 if after or re.search("hoped|feared|whether|wonder", lead) else assent, clause


def _sign(clause: str, lexicon: dict[str, str], is_dated: bool) -> float:
    """Whether the clause, dates aside, says that the trouble or notice holds."""
    for pattern, plain in _PLAINER.items():
        clause = re.sub(pattern, plain, clause)
    main = re.split(
        r",|;| (?:instead of|rather than|since|because|after|despite|although|and|but (?=not|it|the|is|was))",
        clause,
    )[0]
    kinds = _kinds(main, lexicon)
    known = [kind for kind in kinds if kind != "unknown"]
    nouns = [kind for kind in known if kind in ("trouble", "rival")]
    topic = nouns[0] if nouns else "trouble"
    for verb, target in pairwise(known):
        if verb == "ends" and target in nouns and not re.search(r"\b(?:by|to|with|in|before|at|on) ", main):
            topic = target  # "The fix stopped it" is about what was stopped.
    if re.search(
        r"(?:has|have|shows?|contains?) (?:no |an? |the same )?(?:fault|error|problem|defect)", main
    ):
        topic = "trouble"
    flips = known.count("negation") + known.count("ends") + ("elsewhere" in known)
    if "unreal" in known and "ends" not in known and "lasts" not in known[known.index("unreal") :]:
        flips += 1  # "It remains a draft", unlike "the draft was approved".
    flips += "well" in known or (topic == "rival" and "ill" not in known)
    if re.search(r"\b(?:fix|repair|cure|correct|remedy) (?:it|the)\b", main) and topic == "trouble":
        flips += 1
    has_predicate = {"ends", "unreal", "lasts", "well", "ill", "elsewhere"} & set(known)
    if not has_predicate and (not nouns or ("unknown" in kinds and not is_dated)):
        return 0
    return (-1) ** flips * min(_sureness(kinds), 0.5 if known.count("ends") > 1 else 1)


def standing(note: str, now: datetime, *, of: Literal["bulletin", "log"] = "bulletin") -> float:
    """From 1, if the note surely says that the trouble or notice holds now, to -1. It is 0 if that cannot be told.

    `of` settles the few words that differ: a fault that has passed is over, and a notice that has passed holds.
    """
    text = re.sub("n['\u2019]t", " not", note.lower().replace("can't", "cannot").replace("won't", "will not"))
    text = " ".join(
        re.sub('["\u201c\u201d]|until further notice', "", re.sub("[\u2013\u2014]", " - ", text)).split()
    )
    try:
        begun = [_moment(date, now) <= now for date in _DATE.findall(text)]
    except ValueError:
        return 0
    assent, clause = _unframe(_DATE.sub("@", text).rstrip(".! "))
    sign = _sign(clause, _CLAUSE | _IN_LOG if of == "log" else _CLAUSE, bool(begun))
    if len(begun) > 1:
        sign = _sign(clause.split("@")[0], _CLAUSE, True) * (1 if begun[0] and not begun[1] else -1)
    elif begun:
        is_until = re.search(
            r"(?:until|till|through|before|up to|(?:poned|ferred|layed|tended|back|off|runs) to) @", clause
        )
        sign *= 1 if begun[0] != bool(is_until) else -1
    return assent * sign if abs(assent * sign) > 0.3 else 0


def _moment(date: str, now: datetime) -> datetime:
    """A date without a year is the one nearest to now."""
    years = [now.year + step for step in (-1, 0, 1) if step == 0 or not date.startswith("29 feb")]
    moments = [parse(f"{year} {date.removesuffix(' utc')}").replace(tzinfo=UTC) for year in years]
    return min(moments, key=lambda moment: abs(moment - now))
