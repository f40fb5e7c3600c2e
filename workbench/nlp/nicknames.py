"""Conventional nicknames of English given names."""

#: Each group is a given name, followed by its nicknames.
_NICKNAME_GROUPS = """
    abigail abby; abraham abe; albert al bert; alexander alex sandy; alexandra alex sandra;
    alfred alf alfie; amanda mandy; andrew andy drew; ann annie nan nancy; anne annie nan nancy;
    anthony tony; arthur art; barbara barb babs; benjamin ben benny; bradley brad;
    caroline carrie; catherine cathy kate katie kitty; cecilia cissy sissy;
    charles charlie charley chuck; charlotte lottie; christina chris tina; christine chris;
    christopher chris kit; cynthia cindy; daniel dan danny; david dave davy; deborah deb debbie;
    donald don; dorothea dolly dora; dorothy dolly dot dottie; douglas doug; edmund ed ned;
    edward ed eddie ned ted teddy; eleanor ellie nell nora;
    elizabeth bess bessie beth betsy betty eliza liz lizzie lizzy; eugene gene; frances fanny fran;
    francis frank; frederick fred freddie freddy; geoffrey geoff; gerald gerry jerry; gregory greg;
    harold hal harry; helen nell nellie nelly; henry hal hank harry; isabella bella belle;
    jacob jake; james jamie jem jim jimmy; jeffrey jeff; jennifer jen jenny; jessica jess;
    john jack johnny; jonathan jon; joseph joe joey; josephine jo josie; joshua josh; judith judy;
    katherine kate kathy katie kitty; kathleen kathy; kenneth ken kenny; kimberly kim;
    lawrence larry; leonard len lenny; louisa loo lou; margaret madge maggie meg peg peggy;
    martha mattie patty; mary molly polly; matthew matt; michael mick mike; nathaniel nat nate;
    nicholas nick; pamela pam; patricia pat patty trish; patrick paddy pat; peter pete;
    philip phil; phillip phil; raymond ray; rebecca becky; richard dick rich rick ricky;
    robert bob bobby rob robbie; ronald ron ronnie; samantha sam; samuel sam sammy; sarah sally;
    stanley stan; stephen steve; steven steve; susan sue susie; theodore ted teddy theo;
    thomas tom tommy; timothy tim; victoria vicky; vincent vince; virginia ginny; walter walt wally;
    william bill billy will willie willy; zachary zach
"""


def _index_nicknames() -> dict[str, list[str]]:
    forenames: dict[str, list[str]] = {}
    for forename, *nicknames in map(str.split, _NICKNAME_GROUPS.split(";")):
        for nickname in nicknames:
            forenames.setdefault(nickname, []).append(forename)
    return forenames


FORENAMES_BY_NICKNAME = _index_nicknames()
