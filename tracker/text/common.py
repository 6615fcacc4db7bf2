"""Words that stop lists hold, though they can be what a text is about: the server is *down*, I can't *call*.

They are kept, and the stream's own use of them decides what they weigh.
"""

COMMON_WORDS = {
    "en": """
        down up off out back call empty full show see name move top bottom front side part amount due give go keep make
        put take twice nothing nobody none never alone behind serious mine third used
        """,
    "es": "acuerdo arriba bajo cuenta estado hablar habla lado largo llegó mayor modo nada nadie nunca tarde total",
    "pt": """
        apoio baixo caminho conselho corrente custa estado falta grupo iniciar ligado local nada nunca nível número
        números ponto pontos posição povo sistema tempo valor área
        """,
    "de": "ende geht gehen hoch kommt leer nichts niemand offen recht rechte schlecht teil uhr weg zeit zurück",
    "fr": "bas hors ouvert ouverte ouverts parler personne retour rien stop",
    "it": """
        anticipo attesa casa caso città consiglio fuori giù governo gruppo lavoro mancanza ministro mondo nazionale
        niente nulla paese pieno posto registrazione scuola tempo titolo vita
        """,
    "nl": "buiten klaar niets nooit omhoog omlaag uit weg",
}

# A bare number is a word where it may be a code: after one of these, or with three digits and none of the units next.
BEFORE_CODES = "error errors err errno code status http exit signal fehler erreur errore erro código fout"
UNITS = """
ms msec s sec secs second seconds min mins minute minutes hour hours day days week weeks month months year years
b byte bytes kb mb gb tb kib mib gib kg km m mm cm miles feet tonnes tons times points pts bps
percent pct thousand million mln mn billion bln bn trillion dollars euros pounds usd eur gbp
"""
