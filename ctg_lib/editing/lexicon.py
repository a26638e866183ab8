"""The closed classes of English words on which a claim's logic rests."""


def words(text: str) -> frozenset[str]:
    """The set of a text's words."""
    return frozenset(text.split())


NEGATIONS = words(
    """not n't n’t no never none nor neither nobody nothing nowhere without cannot hardly scarcely barely
    rarely seldom unable fail fails failed lack lacks lacked refuse refuses refused deny denies denied"""
)
HEDGES = words(
    """may might could can should would must shall perhaps maybe possibly possible probably probable likely
    unlikely apparently seemingly allegedly alleged reportedly supposedly presumably arguably potentially
    potential roughly approximately about around nearly almost estimated partly partially somewhat slightly
    relatively fairly mostly mainly largely generally usually typically normally often sometimes occasionally
    seem seems seemed appear appears appeared suggest suggests suggested suggesting tend tends tended suspect
    suspected believe believes believed think thinks thought hope hopes expect expects expected claim claims
    claimed unclear unknown uncertain preliminary some several few many temporarily initially bit little"""
)
COMPARISONS = words(
    """more less fewer most least than better worse best worst higher lower larger smaller greater earlier
    later before after over under above below same equal as twice half double"""
)
CONDITIONS = words(
    "if unless whether until provided assuming when whenever except only all every each any always"
)
CONTRASTS = words("but however although though yet despite whereas while instead nevertheless still")
LOGIC = NEGATIONS | HEDGES | COMPARISONS | CONDITIONS | CONTRASTS | words("or because will")

# Each personal pronoun, with the person that it stands for.
PERSONS = {
    word: forms.split()[0]
    for forms in (
        "i me my mine myself",
        "we us our ours ourselves",
        "you your yours yourself yourselves",
        "he him his himself",
        "she her hers herself",
        "they them their theirs themselves",
    )
    for word in forms.split()
}
