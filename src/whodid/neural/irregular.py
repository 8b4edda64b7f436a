"""Irregular English verb forms that are too rare for a corpus of web text to teach."""

_FORMS = """
arisen:arise awoke:awake awoken:awake bade:bid beaten:beat befallen:befall befell:befall begot:beget
begotten:beget beheld:behold besought:beseech bidden:bid bitten:bite bled:bleed borne:bear
clad:clothe clung:cling drank:drink dreamt:dream dug:dig dwelt:dwell fled:flee flung:fling
forbade:forbid foreseen:foresee foretold:foretell forgave:forgive forgiven:forgive forgone:forgo
forsaken:forsake forsook:forsake forwent:forgo froze:freeze knelt:kneel lain:lie leant:lean
leapt:leap lent:lend misled:mislead mistook:mistake mown:mow outdid:outdo outdone:outdo
outgrew:outgrow outgrown:outgrow outran:outrun overcame:overcome overdid:overdo overdone:overdo
overran:overrun overridden:override overrode:override oversaw:oversee overseen:oversee
overslept:oversleep overtaken:overtake overthrew:overthrow overthrown:overthrow partaken:partake
partook:partake rebuilt:rebuild redid:redo redone:redo remade:remake repaid:repay retaken:retake
retook:retake rewritten:rewrite rewrote:rewrite risen:rise rung:ring sang:sing sank:sink sewn:sew
shone:shine shook:shake shorn:shear shrank:shrink shrunk:shrink slain:slay slew:slay slid:slide
slung:sling slunk:slink smelt:smell smitten:smite smote:smite snuck:sneak spat:spit sped:speed
spelt:spell spilt:spill sprung:spring spun:spin stank:stink strewn:strew striven:strive
strode:stride strove:strive strung:string stung:sting sung:sing sunk:sink swam:swim swollen:swell
swore:swear swum:swim tore:tear trod:tread trodden:tread undergone:undergo undertook:undertake
underwent:undergo undid:undo undone:undo unwound:unwind upheld:uphold wept:weep withheld:withhold
withstood:withstand wove:weave woven:weave wrung:wring
"""

ENGLISH_LEMMAS = dict(pair.split(":") for pair in _FORMS.split())
