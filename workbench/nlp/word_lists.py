"""Closed-class English word lists, shared by the segmentation and extraction rules."""


def _split_words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


#: A line that ends in one of these continues on the next line.
CONNECTIVES = _split_words("""
    a an the my our your his their its and or nor but of to in on at by for from with into onto
    upon between than as that which whose is are was were
""")

#: These yield no keyword. Those that can be nouns ("will", "can", "mine") are left to the tagger.
FUNCTION_WORDS = CONNECTIVES + _split_words("""
    this these those each every either neither some any no all both another other others such same
    own many much more most few fewer fewest less least several enough
    i me myself we us ours ourselves you yours yourself yourselves he him himself she her hers
    herself it itself they them theirs themselves oneself one ones thou thee thy thine thyself ye ur
    y'all em who whom what whoever whomever whichever whatever whatsoever
    when where why how whenever wherever however whence whither whereby wherein whereof whereupon
    anybody anyone anything everybody everyone everything nobody none nothing somebody someone
    something anywhere everywhere nowhere somewhere elsewhere else anyhow anyway somehow
    here there hence thence hither thither hereby herein hereof hereto herewith hereafter thereby
    therein thereof thereon thereto therefrom thereupon thereafter therewith therefore thus
    about above across after against along amid amidst among amongst around before behind below
    beneath beside besides beyond despite down during except off out over per since through
    throughout thru till toward towards under underneath unlike until unto up versus vs via within
    without yet so if because although though unless whereas whether while whilst lest
    not never ever very too quite rather just only even also again then now already almost perhaps
    indeed moreover furthermore nevertheless nonetheless otherwise inasmuch
    insofar ere whereon wherewith whosoever heretofore hitherto aye nay
    be am been have has had having do does did doing done could shall should would must ought
    cannot hath hast doth dost shalt wast canst didst wouldst tis twas
    ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't mightn't mustn't
    needn't shan't shouldn't wasn't weren't won't wouldn't
    aint arent cant couldnt didnt doesnt dont hadnt hasnt havent isnt shouldnt wasnt werent wouldnt
    im ive youre youve theyre theyve thats theres whats hes shes 's 'd 'm 'll 're 've
    oh ah yes yeah etc e.g i.e eg ie viz cf approx esp incl excl p.s a.m p.m
""")

#: Titles that are part of the name that follows them.
HONORIFICS = _split_words("""
    mr mrs ms mx messrs mme mlle dr drs prof rev hon fr st mt gen col maj capt lt sgt cpl pvt adm
    cmdr gov sen rep pres supt insp det
""")

#: No sentence ends in one of these.
LEADING_ABBREVIATIONS = _split_words("approx attn cf e.g eg esp excl i.e ie incl p.s v viz vs")

#: Abbreviations where a number follows ("No. 5"), and words elsewhere.
NUMBER_ABBREVIATIONS = _split_words("""
    no nos art ch chap sec sect fig figs eq p pp para pt vol ref ext tel ca c op rm ste apt
    acct amt inv qty rs tab
    jan feb mar apr jun jul aug sep sept oct nov dec mon tue tues wed thu thur thurs fri sat sun
""")

#: These end a name. A capitalized word after one starts a sentence, except `OFFICER_TITLES`.
CORPORATE_SUFFIXES = _split_words("inc corp co ltd llc plc bros")
OFFICER_TITLES = _split_words(
    "board ceo cfo chair chairman chairwoman chief director executive president vice"
)

#: Abbreviations that occasionally end a sentence.
ABBREVIATIONS = _split_words("""
    assn dept univ jr sr esq ph.d ave blvd rd hwy ft al
    jan feb apr aug sept oct nov dec
""")

#: Like `ABBREVIATIONS`, but never inside a name, so a following capital starts a sentence.
TRAILING_ABBREVIATIONS = _split_words("""
    etc a.m p.m ins lb lbs oz yd yds sq cu gal mi min mins hr hrs sec secs yr yrs mo mph deg max
    avg misc govt
""")

#: A full stop before one of these is inside an address or a file name.
DOMAIN_AND_FILE_SUFFIXES = _split_words("""
    com org net edu gov mil io co uk de js py pdf doc docx xls xlsx ppt pptx txt csv xml htm html
    jpg jpeg png gif zip exe dll d
""")

#: A sentence that starts with one of these does not end at the time of day that follows.
TIME_PREPOSITIONS = _split_words(
    "about after approximately around at before between by from on shortly"
)

WEEKDAYS = _split_words("monday tuesday wednesday thursday friday saturday sunday")

TIME_ZONES = _split_words(
    "aedt aest akdt akst cdt cest cet cst edt eest eet est gmt hst jst mdt mst pdt pst utc"
)
