"""English adjectives of places, which no stemmer ties to their place: Syria and Syrian are one word here."""

# Left out: those that also mean something else (Polish), and places of more than one word.
_PLACES = """
    Afghanistan:Afghan Africa:African Albania:Albanian Algeria:Algerian America:American Angola:Angolan
    Argentina:Argentine,Argentinian Armenia:Armenian Asia:Asian Australia:Australian Austria:Austrian
    Azerbaijan:Azerbaijani,Azeri Bahrain:Bahraini Bangladesh:Bangladeshi Belarus:Belarusian Belgium:Belgian
    Bolivia:Bolivian Bosnia:Bosnian Brazil:Brazilian Britain:British,Briton Bulgaria:Bulgarian Burundi:Burundian
    California:Californian Cambodia:Cambodian Cameroon:Cameroonian Canada:Canadian Catalonia:Catalan Chechnya:Chechen
    Chile:Chilean China:Chinese Colombia:Colombian Congo:Congolese Crimea:Crimean Croatia:Croatian,Croat Cuba:Cuban
    Cyprus:Cypriot Denmark:Danish Ecuador:Ecuadorian,Ecuadorean Egypt:Egyptian Eritrea:Eritrean Estonia:Estonian
    Ethiopia:Ethiopian Europe:European Finland:Finnish France:French Georgia:Georgian Germany:German Ghana:Ghanaian
    Greece:Greek Guatemala:Guatemalan Guinea:Guinean Haiti:Haitian Honduras:Honduran Hungary:Hungarian
    India:Indian Indonesia:Indonesian Iran:Iranian Iraq:Iraqi Ireland:Irish Israel:Israeli Italy:Italian
    Jamaica:Jamaican Japan:Japanese Jordan:Jordanian Kazakhstan:Kazakh Kenya:Kenyan Korea:Korean Kosovo:Kosovar
    Kurdistan:Kurdish,Kurd Kuwait:Kuwaiti Kyrgyzstan:Kyrgyz Latvia:Latvian Lebanon:Lebanese Liberia:Liberian
    Libya:Libyan Lithuania:Lithuanian Macedonia:Macedonian Malaysia:Malaysian Mali:Malian Malta:Maltese
    Mexico:Mexican Moldova:Moldovan Mongolia:Mongolian Morocco:Moroccan Mozambique:Mozambican Nepal:Nepalese,Nepali
    Netherlands:Dutch Nicaragua:Nicaraguan Nigeria:Nigerian Norway:Norwegian Pakistan:Pakistani
    Palestine:Palestinian Panama:Panamanian Paraguay:Paraguayan Peru:Peruvian Philippines:Filipino
    Portugal:Portuguese Qatar:Qatari Romania:Romanian Russia:Russian Rwanda:Rwandan Scotland:Scottish,Scot
    Senegal:Senegalese Serbia:Serbian,Serb Singapore:Singaporean Slovakia:Slovak Slovenia:Slovenian Somalia:Somali
    Spain:Spanish Sudan:Sudanese Sweden:Swedish Switzerland:Swiss Syria:Syrian Taiwan:Taiwanese Tajikistan:Tajik
    Tanzania:Tanzanian Thailand:Thai Tibet:Tibetan Tunisia:Tunisian Turkey:Turkish Uganda:Ugandan
    Ukraine:Ukrainian Uruguay:Uruguayan Uzbekistan:Uzbek Venezuela:Venezuelan Vietnam:Vietnamese Yemen:Yemeni
    Zambia:Zambian Zimbabwe:Zimbabwean
"""

PLACE_OF = {
    adjective + ending: place
    for place, adjectives in (entry.split(":") for entry in _PLACES.lower().split())
    for adjective in adjectives.split(",")
    for ending in ("", "s")
}
