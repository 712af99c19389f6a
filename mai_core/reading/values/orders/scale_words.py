"""The words of rating scales, by language. All are in lower case and without accents."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    """How one language words its scales."""

    qualifiers: dict[float, str]  # by how far from the middle they put their pole; only the order matters
    poles: list[str]  # the two ends of a scale, the higher first
    middle: str  # a pattern
    ladders: list[str]  # answers that have an order but no poles, lowest first
    off_scale: str  # a pattern for answers such as "Don't know"
    filler: str = "(?!)"  # a pattern for words that change no answer's place


ENGLISH = Language(
    qualifiers={
        3: "extremely, completely, totally, entirely",
        2: "strongly, very, highly, definitely, much",
        0.8: "mostly, quite, largely",
        0.6: "fairly, moderately, rather, probably, tend to",
        0.5: "somewhat, partly, mildly",
        0.3: "slightly, a little, a bit",
        -0.5: "not very, not so, not too, not particularly",
        -1: "not",
        -2: "not at all",
    },
    poles=[
        "agree/disagree",
        "satisfied/dissatisfied",
        "satisfied/unsatisfied",
        "likely/unlikely",
        "important/unimportant",
        "happy/unhappy",
        "good/bad",
        "good/poor",
        "easy/difficult",
        "easy/hard",
        "positive/negative",
        "support/oppose",
        "approve/disapprove",
        "true/false",
        "comfortable/uncomfortable",
        "helpful/unhelpful",
        "useful/useless",
        "interested/uninterested",
        "confident/unconfident",
        "familiar/unfamiliar",
        "safe/unsafe",
        "better/worse",
        "like/dislike",
        "concerned/unconcerned",
        "effective/ineffective",
    ],
    middle="neither .*|neutral|undecided|indifferent|about the same|average|fair|ok|okay",
    ladders=[
        "never, almost never, very rarely, hardly ever, rarely, seldom, occasionally, sometimes, about half the time, "
        "often, frequently, usually, very often, very frequently, most of the time, almost always, always, "
        "all the time",
        "never, yearly, once a year, a few times a year, less than once a month, monthly, once a month, a few times a "
        "month, weekly, once a week, a few times a week, several times a week, most days, daily, every day",
        "terrible, very poor, very bad, poor, bad, below average, fair, average, ok, satisfactory, above average, "
        "good, very good, great, excellent, outstanding",
        "none, very low, low, medium, mid, moderate, normal, high, very high",
        "none, absent, minimal, mild, moderate, severe, very severe, critical",
        "not at all, very little, a little, slightly, somewhat, moderately, a moderate amount, quite a bit, a lot, "
        "very, very much, a great deal, extremely",
        "very small, small, medium, large, very large",
    ],
    off_scale=r"(i )?(do ?n.?t|do not|can.?t|cannot) (know|say|remember|recall).*|(i |i.d )?(prefer|rather) not.*"
    r"|not (sure|applicable|stated|known|answered)|no (opinion|answer)|unsure|unknown|refused|other|dk|does not apply",
)
GERMAN = Language(
    qualifiers={
        3: "voll und ganz, vollkommen, vollig, vollstandig, absolut, ausserst, total",
        2: "voll, ganz, sehr, stark, genau",
        0.8: "uberwiegend, weitgehend, grosstenteils, ziemlich",
        0.6: "eher",
        0.3: "etwas, teilweise, ein wenig",
        -0.5: "weniger, wenig, kaum, nicht so, nicht sehr",
        -0.6: "eher nicht",
        -0.8: "uberwiegend nicht, weitgehend nicht",
        -1: "nicht",
        -2: "gar nicht, uberhaupt nicht, ganz und gar nicht, absolut nicht",
    },
    poles=[
        "zu/ab",
        "zutreffend/unzutreffend",
        "zustimmung/ablehnung",
        "einverstanden/dagegen",
        "zufrieden/unzufrieden",
        "wichtig/unwichtig",
        "wahrscheinlich/unwahrscheinlich",
        "gut/schlecht",
    ],
    middle="teils\\W*teils( zu)?|weder\\b.*|neutral|unentschieden|unentschlossen|mittel|mittelmassig",
    ladders=[
        "nie, niemals, fast nie, sehr selten, selten, eher selten, gelegentlich, ab und zu, manchmal, eher oft, oft, "
        "haufig, sehr oft, sehr haufig, meistens, fast immer, immer",
        "nie, seltener, jahrlich, mehrmals im jahr, monatlich, einmal im monat, mehrmals im monat, wochentlich, "
        "einmal pro woche, mehrmals pro woche, fast taglich, taglich, mehrmals taglich",
        "uberhaupt nicht, gar nicht, kaum, wenig, etwas, mittelmassig, ziemlich, sehr, ausserordentlich",
    ],
    off_scale=r"(ich )?weiss (es )?nicht.*|keine (angabe|antwort|meinung)|k\. ?a\.|kann ich nicht (sagen|beurteilen)",
    filler="ich|stimme|trifft|lehne",
)
SPANISH = Language(
    qualifiers={
        3: "totalmente, completamente, absolutamente, extremadamente",
        2: "muy, fuertemente",
        0.8: "bastante",
        0.6: "mas bien, moderadamente",
        0.5: "algo, parcialmente, en parte",
        0.3: "ligeramente, un poco",
        -0.5: "poco, no muy",
        -1: "no",
        -2: "nada",
    },
    poles=[
        "de acuerdo/en desacuerdo",
        "de acuerdo/desacuerdo",
        "satisfecho/insatisfecho",
        "probable/improbable",
        "importante/irrelevante",
        "bueno/malo",
    ],
    middle="ni .*|neutral|neutro|indiferente|indeciso|regular",
    ladders=[
        "nunca, casi nunca, muy pocas veces, rara vez, raramente, raras veces, pocas veces, ocasionalmente, "
        "de vez en cuando, a veces, algunas veces, a menudo, con frecuencia, frecuentemente, bastantes veces, "
        "muchas veces, muy a menudo, muy frecuentemente, casi siempre, siempre",
        "nunca, anualmente, mensualmente, una vez al mes, semanalmente, una vez a la semana, "
        "varias veces a la semana, diariamente, a diario, todos los dias",
        "nada, muy poco, poco, algo, bastante, mucho, muchisimo",
    ],
    off_scale="no (lo )?(se|sabe)\\b.*|no (contesta|responde|aplica)|ns ?/ ?nc|prefiero no .*",
    filler="estoy",
)
FRENCH = Language(
    qualifiers={
        3: "tout a fait, totalement, completement, entierement, extremement",
        2: "tres, fortement",
        0.8: "assez",
        0.6: "plutot, moyennement",
        0.3: "un peu, legerement, partiellement",
        -0.5: "peu, pas tres, pas vraiment",
        -0.6: "plutot pas",
        -1: "pas",
        -2: "pas du tout, absolument pas",
    },
    poles=[
        "d'accord/en desaccord",
        "en accord/en desaccord",
        "satisfait/insatisfait",
        "probable/improbable",
        "important/sans importance",
        "bon/mauvais",
    ],
    middle="ni .*|neutre|indifferent|indecis|moyen",
    ladders=[
        "jamais, presque jamais, tres rarement, rarement, occasionnellement, de temps en temps, parfois, "
        "quelquefois, assez souvent, souvent, frequemment, tres souvent, la plupart du temps, presque toujours, "
        "toujours, tout le temps",
        "jamais, une fois par an, une fois par mois, plusieurs fois par mois, une fois par semaine, "
        "plusieurs fois par semaine, tous les jours",
        "pas du tout, tres peu, un peu, moyennement, assez, beaucoup, enormement",
    ],
    off_scale="(je )?ne (sais|sait|se prononce|me prononce) pas|nsp|sans (avis|opinion|objet|reponse)|non concerne",
    filler="je|suis",
)
PORTUGUESE = Language(
    qualifiers={
        3: "totalmente, completamente, plenamente, extremamente",
        2: "muito, fortemente",
        0.8: "bastante",
        0.5: "parcialmente, em parte",
        0.3: "um pouco, ligeiramente",
        -0.5: "pouco",
        -1: "nao",
        -2: "nada",
    },
    poles=[
        "concordo/discordo",
        "de acordo/em desacordo",
        "satisfeito/insatisfeito",
        "provavel/improvavel",
        "importante/irrelevante",
        "bom/ruim",
        "bom/mau",
    ],
    middle="(nao \\w+,? )?nem .*|neutro|indiferente|indeciso|regular",
    ladders=[
        "nunca, quase nunca, muito raramente, raramente, poucas vezes, ocasionalmente, de vez em quando, as vezes, "
        "por vezes, algumas vezes, frequentemente, com frequencia, muitas vezes, muito frequentemente, "
        "quase sempre, sempre",
        "nunca, anualmente, mensalmente, uma vez por mes, semanalmente, uma vez por semana, "
        "varias vezes por semana, diariamente, todos os dias",
        "nada, muito pouco, pouco, mais ou menos, bastante, extremamente",
    ],
    off_scale="nao (sei|sabe)\\b.*|nao (responde|respondeu|se aplica)|ns ?/ ?nr|prefiro nao .*|sem opiniao",
    filler="eu|estou",
)
ITALIAN = Language(
    qualifiers={
        3: "completamente, totalmente, del tutto, assolutamente, pienamente, estremamente",
        2: "molto, fortemente, decisamente",
        0.8: "abbastanza",
        0.6: "piuttosto, moderatamente",
        0.5: "parzialmente, in parte",
        0.3: "un po', leggermente",
        -0.5: "poco, non molto",
        -1: "non",
        -2: "per niente, per nulla, non affatto",
    },
    poles=[
        "d'accordo/in disaccordo",
        "d'accordo/disaccordo",
        "soddisfatto/insoddisfatto",
        "probabile/improbabile",
        "importante/irrilevante",
    ],
    middle="ne .*|neutrale|neutro|indifferente|indeciso|incerto",
    ladders=[
        "mai, quasi mai, molto raramente, raramente, di rado, occasionalmente, ogni tanto, qualche volta, a volte, "
        "talvolta, abbastanza spesso, spesso, frequentemente, molto spesso, quasi sempre, sempre",
        "mai, una volta all'anno, una volta al mese, una volta a settimana, una volta alla settimana, "
        "piu volte a settimana, ogni giorno, tutti i giorni",
        "per niente, per nulla, poco, abbastanza, molto, moltissimo",
    ],
    off_scale="non (lo )?(so|sa|saprei)\\b.*|non (risponde|applicabile)|preferisco non .*",
    filler="sono",
)
DUTCH = Language(
    qualifiers={
        3: "helemaal, volledig, geheel, totaal, uiterst",
        2: "zeer, sterk, heel, erg, heel erg",
        0.8: "grotendeels",
        0.6: "eerder, tamelijk, redelijk",
        0.5: "enigszins, deels, gedeeltelijk",
        0.3: "een beetje, beetje",
        -0.5: "niet zo, niet erg",
        -0.6: "eerder niet",
        -1: "niet",
        -2: "helemaal niet, totaal niet",
    },
    poles=[
        "eens/oneens",
        "akkoord/oneens",
        "tevreden/ontevreden",
        "belangrijk/onbelangrijk",
        "waarschijnlijk/onwaarschijnlijk",
        "goed/slecht",
    ],
    middle="noch .*|.* noch .*|niet \\w+\\W+(en )?niet \\w+|neutraal",
    ladders=[
        "nooit, bijna nooit, zeer zelden, zelden, af en toe, soms, regelmatig, vaak, heel vaak, zeer vaak, meestal, "
        "bijna altijd, altijd",
        "nooit, jaarlijks, maandelijks, wekelijks, meerdere keren per week, dagelijks",
    ],
    off_scale=r"(ik )?weet (ik |het )?niet.*|geen (mening|antwoord)|n\.?v\.?t\.?|niet van toepassing",
    filler="mee",
)
LANGUAGES = [ENGLISH, GERMAN, SPANISH, FRENCH, PORTUGUESE, ITALIAN, DUTCH]
