"""Changes to the Stopwords ISO list for English, which was made for web search."""

# The part of that list to keep out of phrases too. The rest makes New York, high school and open source.
FUNCTION_WORDS = """
a about above across after again against all almost along already also although always am among an and another
any anyone anything are around as at be because been before being below between both but by can cannot cant
could did didnt do does doesnt doing done dont down during each either else even ever every few for from get
gets getting got had has have having he hello her here hers herself hi him himself his how however i if im in
into is isnt it its itself ive just know let like many may maybe me might more most much must my myself
neither never no none nor not nothing now of off oh ok okay on once one only onto or other others our ours
ourselves out over own please quite rather really said same says shall she should since so some someone
something still such sure than thank thanks that thats the their theirs them themselves then there these they
this those thou though through thus to too toward towards under unless until unto up upon us very was we well
were what whats when where whether which while who whom whose why will with within without would ye yes yet
you your yours yourself
make need needs see think tried try trying use used using want wants
"""

# On that list, but what a text can be about.
SUBJECTS = """
act ai area areas bill billion buy case cases cd click computer copy cry date face faces fire free goods
group groups home homepage html http index information int interest interests invention io keys length
line man member members men microsoft mill million mine mug name net netscape novel null number numbers order
orders page pages research ring room rooms shell site state states system test text tv uk value web webpage
website width word words work world young youngest
"""

CHAT_FILLER = """
afaik afk ahh ahhh aight alright anybody aw aww awesome bro brb bruh btw bye cheers cool coz cuz cya damn
dude dunno eh em er erm exactly fine fyi gg glad gonna gotcha gotta guess guy guys ha hah haha hahah hahaha
heh hehe hey heya hiya hm hmm hmmm huh idc idea idk iirc ikr im imho imo kinda kk lemme lmao lmfao lol lolol
lot lots meh nah ngl nice nope np nvm ohh omg ooh oops pls plz ppl pretty rn rofl sec smh sorta stuff tbh
thankyou tho thx tia tnx ty ugh uh uhh uhm umm ur wait wanna wat whoa woah wow wtf xd y'all ya yah yay yea
yeah yeh yep yo yup
"""

# The function words of Shakespeare and the King James Bible.
ARCHAIC = """
alas anon aught ay canst couldst didst doest dost doth e'en e'er ere exeunt hadst hast hath hee
hither ne'er o'er oft prithee saith selfe shalt shouldst spake th thee thine thy thyself tis twere twill
vpon vs wast wert wherefore wilt wouldst yon yonder
"""

# Words of narration and of any explanation, which the list has in some of their forms.
GENERAL = """
added answered bit called calls coming cried days feel finding giving happen happened happening heard knowing
leave left looked madam moment mr. mrs. ms. dr. putting replied sat sir sort sounds start started stood
suppose supposed talk talking telling thinking time times told understand wondering e.g. etc.
"""
