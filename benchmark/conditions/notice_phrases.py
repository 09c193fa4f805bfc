"""The sentences of T3's notices, all model-written."""

from benchmark.conditions.verdicts import Dated, Verdicts

ACTIONS = {
    "suspend_work": ("suspending work", "a stoppage", "standing the site down"),
    "prepare_shelters": ("preparing shelters", "getting a shelter ready", "shelter preparation"),
    "open_shelters": ("opening shelters", "taking people into a shelter", "a shelter opening"),
    "stage_crew": ("staging a crew", "sending a crew ahead", "crew staging"),
    "staff_on_call": ("putting staff on call", "the standby rota", "an on-call alert"),
    "call_in_staff": ("calling in staff", "bringing extra staff on site", "a staff recall"),
    "draft_advisory": ("drafting an advisory", "an advisory", "the lower tier of alert"),
    "draft_warning": ("drafting a warning", "a warning", "the higher tier of alert"),
}
TIMES = {0.1: "a tenth of", 0.2: "a fifth of", 3: "triple", 4: "four times", 5: "five times", 6: "six times"}
CAUSES = {
    True: ("a county fair", "a music festival", "a regional tournament", "a pilgrimage", "a harvest camp"),
    False: ("a holiday shutdown", "a planned move", "a strike", "building work", "an earlier evacuation"),
}
COUNTS = ("none", "one", "two", "three", "four", "five", "six")
DURATIONS = {
    40: ("40 minutes", "forty minutes"),
    45: ("45 minutes", "three quarters of an hour"),
    90: ("90 minutes", "an hour and a half"),
    120: ("120 minutes", "two hours"),
}
EXPOSURE = (
    "Owing to {cause}, {place} has {times} the usual at stake.",
    "{place} counts on {now} people where it normally has {usual}, because of {cause}.",
    "We plan for {usual} people at {place}; with {cause} it will be {now}, and losses scale with them.",
    "With {cause}, a hit on {place} would do {times} the usual harm.",
    "{cause} makes it {now} people at {place}, against an ordinary {usual}.",
    "Insurers put the loss at {place} at {times} the book figure during {cause}.",
)
COST = (
    "The cost of {action} goes from {usual} to {now} points.",
    "Finance now books {now} points for {action}, not {usual}.",
    "Under a new contract, {action} costs {step} points {way} than before.",
    "Forget the {usual} points in the handbook: {action} is {now}.",
    "{action} is repriced at {now} points.",
    "Each time, {action} will set us back {step} points {way} than the standing terms say.",
)
LEAD = (
    "With the bridge shut, {action} takes {time} to have any effect.",
    "Allow {time} before {action} does any good.",
    "The lead time for {action} is now {time}.",
    "The paging system is down, so {action} will not bite for {time}.",
    "{action} needs {time} of notice under the new sign-off rule.",
    "It is {time} from the decision until {action} protects anyone.",
)
EXPIRED = (
    "The order behind {action} has expired, so it would be paid for and achieve nothing.",
    "Our partners no longer act on {action}.",
    "The agreement that makes {action} effective has lapsed.",
    "{action} has lost its legal basis, and will be ignored though still billed.",
    "Do not count on any protection from {action}: the mandate ran out.",
    "The permit without which {action} is an empty gesture was not renewed.",
)
RESOURCES = (
    "Of our {usual} units of staff, only {left} can be used.",
    "Sickness has taken {lost} of our {usual} units of staff.",
    "We have lent {lost} of {usual} units of staff to the next district.",
    "The roster shows {left} where it should show {usual} units of staff.",
    "We are down to {left} from {usual} units of staff.",
    "A vehicle recall leaves {lost} of the {usual} units of staff stranded.",
)
FOLLOW_UPS = Verdicts(
    holds=(
        *("the director has approved it", "the attempt to cancel it failed", "it has been reinstated"),
        *("it is in earnest", "it still applies", "it covers our district as well as the next"),
        *("it was signed this morning", "we were refused an exemption", "its retraction was a mistake"),
        *("the sender stands by it", "there is no postponement", "the appeal against it came to nothing"),
        *(
            "nothing has changed since it was sent",
            "it overrides the handbook",
            "it has been brought forward to today",
        ),
        *("head office overruled the objectors", "this is the final version", "we cannot avoid it"),
        *("it binds us", "we must plan on it", "the way round it has been closed"),
        *("the facts bear it out", "it is more than a rumour", "the old terms are suspended"),
    ),
    void=(
        *("the director has vetoed it", "the attempt to cancel it succeeded", "it has been withdrawn"),
        *("it is a drill", "it no longer applies", "it covers the next district instead of ours"),
        *("it was torn up this morning", "we were granted an exemption", "sending it was a mistake"),
        *("the sender takes it back", "there is a long postponement", "the appeal against it was upheld"),
        *(
            "all has gone back to normal since it was sent",
            "the handbook overrides it",
            "it has been put back a month",
        ),
        *("head office sided with the objectors", "this is a rejected draft", "we can ignore it"),
        *("it binds only others", "we need not plan on it", "a way round it has been found"),
        *("the facts belie it", "it is no more than a rumour", "the old terms are restored"),
    ),
    dated=(
        Dated("it is in force until {when} UTC", True),
        Dated("it lapses at {when} UTC", True),
        Dated("it is in force from {when} UTC", False),
        Dated("the standing terms apply only up to {when} UTC", False),
        Dated("the standing terms resume at {when} UTC", True),
        Dated("its start is {when} UTC, with no end set", False),
    ),
)
