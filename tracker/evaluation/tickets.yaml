# The support tickets of an invented maker of smart-home devices, over 28 days from a Monday.
# A ticket is one opening and up to two details. {a|b} picks one, and <name> picks a word of a list.
# `standing` and `peak` are shares of an ordinary day's tickets; the standing shares add up to 1.

lists:
  room: kitchen hallway garage bedroom porch office basement attic garden nursery
  weekday: Monday Tuesday Wednesday Thursday Friday Saturday Sunday
  thing: >-
    aquarium awning balcony barn bicycle blinds boat bookshelf brochure cabin caravan carpet catalogue ceiling cellar
    chimney classroom clinic compost curtain dishwasher doormat drone elevator fence fireplace fountain freezer
    gallery gazebo greenhouse guitar gutter hammock hamster hedge hotel humidifier internship kennel kettle kiosk
    ladder landlord lawn library mailbox manual mirror mosquito motorbike museum newsletter orchard oven packaging
    paint pantry parrot patio piano plaster podcast pond poster projector rabbit radio recycling restaurant roof sauna
    scooter shed shutter skylight sofa sponsorship sprinkler stable staircase sticker studio survey telescope tent
    tiles toaster tractor trailer trampoline treadmill tripod turbine vacuum veranda vineyard wallpaper wardrobe
    warehouse webinar wheelchair workshop
  quality: >-
    antique bamboo beige brass bulky ceramic communal concrete copper crooked curved damp dusty folding fragile
    granite heavy historic hollow leather marble modular narrow noisy oak outdoor oval plastic portable rented round
    rural rusty seasonal shiny silent slim spare square steel striped tall tiny tropical velvet vintage wide wooden
  action: >-
    adapt borrow build carry clean compare cover decorate describe donate drill fasten feature glue hang hide inspect
    insure label lend lift measure mention mount photograph polish protect rebuild recommend rotate sell share sketch
    store suggest swap tilt translate trim wash weigh wrap

greetings: ["Hi,", "Hello,", "Hey there.", "Good {morning|evening}.", "Dear team,", "Quick question.", "Sorry to bother you."]
closings: ["Thanks!", "Thank you.", "Please help.", "Any ideas?", "Please advise.", "What should I do?", "Cheers."]

noise:
  standing: 0.22
  openings:
    - "{can|could|should|may} I <action> {my|our|the} <quality> <thing> {with|near|behind|under} the <thing>?"
    - "{how|where|when} {do|would} you <action> {the|my} <thing> {beside|above|without} the <quality> <thing>?"
    - "{about|regarding} {your|my|our} <quality> <thing> and the <thing>."
    - "is there {anything|something} for {my|our} <thing>, {or|and} for the <quality> <thing>?"
  details:
    - "{it is|mine is} the <quality> one."
    - "we {also|might|would} <action> the <thing>."
    - "the <thing> is in the <room>."

subjects:
  password reset:
    standing: 0.12
    openings:
      - "{I forgot|I've forgotten|I lost|can't remember} my password {and need a reset|and the reset fails|and want to reset it}."
      - "{the|my} password reset {link|email} {never arrives|has expired|doesn't work|goes to spam}."
      - "{how do I|I need to|unable to|I can't} {reset|change} {my|the} {account |}password."
    details:
      - "{I'm|we are} locked out of {my|the} account."
      - "I {asked for|requested} {a new|another} {reset link|password} {twice|three times|on <weekday>}."
      - "it says the {new |}password is {too short|invalid|wrong}."
  invoices:
    standing: 0.1
    openings:
      - "{I need|please send|where can I download} {an|the|a corrected} invoice {with VAT|for my accountant|for last month|as a PDF}."
      - "{the|my|our} invoice {shows|has|lists} the wrong {VAT number|billing address|company name|amount}."
      - "{missing|duplicate|incorrect} invoice {in|on} {the|my} billing page."
    details:
      - "{our|my} accountant needs the {invoice|receipt} for {tax|VAT} {reasons|returns}."
      - "the billing {address|details} changed {recently|last month}."
      - "{a PDF|a receipt|a copy of the invoice} would be enough."
  delivery:
    standing: 0.1
    bursts: [{day: 15.35, days: 2, peak: 0.6}]  # a surge
    openings:
      - "my {parcel|delivery} {hasn't arrived|is late|is delayed|is stuck at the depot}{ and tracking shows nothing|}."
      - "{where is|still waiting for|no sign of} my parcel, the {delivery|courier} was due on <weekday>."
      - "{parcel |delivery |}tracking {hasn't moved|says delivered but there is no parcel|shows a delay}."
    details:
      - "the courier {never came|left no note|can't find the parcel}."
      - "the tracking {number|page} {is unknown to the courier|gives no delivery date}."
      - "can you {reschedule the delivery|trace the parcel|ask the courier}?"
  camera offline:
    standing: 0.13
    openings:
      - "{my|our|the} {<room> |}Pellix camera {keeps going offline|drops off the WiFi|won't connect to WiFi|disconnects all the time}."
      - "Pellix camera {is |shows as |}offline {again|since <weekday>|although the WiFi is fine}."
      - "{can't|unable to} {connect|reconnect} {my|the} Pellix {camera |}to {WiFi|the new router}."
    details:
      - "the {router|WiFi signal} is {right next to the camera|strong|fine for other devices}."
      - "I {restarted|moved} the {camera|router} and it {is still offline|disconnects again}."
      - "the camera {reconnects|comes back} for {a minute|an hour} at most."
  thermostat schedule:
    standing: 0.1
    openings:
      - "{my|the|our} Brisko thermostat {ignores|skips|forgets|doesn't follow} {the|my} {heating |}schedule."
      - "how do I {set|program|edit} a {weekend|holiday|weekly} {heating |}schedule on the {Brisko|Brisko thermostat|thermostat}?"
      - "{Brisko |}thermostat {starts|stops} the heating {too early|too late|at the wrong temperature}."
    details:
      - "the <room> {temperature|heating} is {two|three|four} degrees off."
      - "the schedule {looks right|was saved} on the thermostat."
      - "the boiler {runs|fires} {outside the schedule|when nobody is home}."
  cancelling:
    standing: 0.08
    openings:
      - "{please|I want to|how do I|I'd like to} cancel my {Premium |}subscription{ and get a refund|}."
      - "{I cancelled|we cancelled} {the|my} {Premium subscription|subscription|Premium plan} but it {renewed|is still active}."
      - "refund {request|needed} for {a|the} subscription {renewal|that I meant to cancel}."
    details:
      - "{Premium|the plan} is {too expensive|more than we need}."
      - "please {confirm the cancellation|refund the renewal|stop the automatic renewal}."
      - "I can't find a cancel button under subscription."
  flickering bulbs:
    standing: 0.08
    openings:
      - "{my|the|two|all} Lumeno bulbs {flicker|buzz and flicker|keep flickering} {when dimmed|at low brightness|in the <room>}."
      - "{flickering|buzzing} Lumeno bulb {on a dimmer|in the <room> lamp}."
      - "why {does my|would a new} {Lumeno |}bulb flicker {with the dimmer|below half brightness}?"
    details:
      - "{ordinary|other} bulbs are fine in the same {lamp|socket}."
      - "the flicker {stops|gets worse} {at full brightness|without the dimmer}."
      - "I {swapped|replaced} the {bulb|dimmer} already."
  voice assistant:
    standing: 0.07
    openings:
      - "the Oravo speaker {doesn't understand|ignores|mishears} {my |our |simple |}voice commands."
      - "{voice commands|voice control} {stopped working|only works sometimes|fails} on {my|the} Oravo{ speaker|}."
      - "how do I {teach|train} {Oravo|the Oravo speaker} {my voice|a new voice command|my accent}?"
    details:
      - "the {speaker's |}microphone is {on|not muted}."
      - "I have to {shout|repeat} {each|every} command."
      - "Oravo {answers|reacts} to the television's voice."

  firmware boot loop:
    bursts: [{day: 3.4, days: 3, peak: 0.4}]
    openings:
      - "{my|our|the} Zentrel hub {is stuck in a boot loop|keeps rebooting|won't start|blinks red} {after|since} firmware 4.2.1."
      - "firmware {4.2.1 |update |update 4.2.1 }{bricked|broke|killed} {my|our} {Zentrel|Zentrel hub|hub}."
      - "Zentrel hub {reboots endlessly|in a boot loop|dead} after {the|last night's} firmware update."
    details:
      - "{can I|how do I} {roll back|downgrade} the firmware?"
      - "the hub {blinks red|reboots} every {few seconds|minute}."
      - "unplugging the {hub|Zentrel} doesn't end the {boot loop|rebooting}."
  checkout outage:
    bursts: [{day: 7.45, days: 1.5, peak: 0.45}, {day: 23.4, days: 1.5, peak: 0.4}]  # it returns
    openings:
      - "{my |every |}{card |}payment {is|gets|was} declined at checkout{ with error E5031|}."
      - "checkout {fails|stops|crashes} with {error |}E5031 when I {pay by card|confirm the payment}."
      - "{can't|unable to} pay, checkout says {card declined|payment declined|E5031}."
    details:
      - "my bank {sees no payment attempt|says the card is fine}."
      - "I tried {two cards|another card|a debit card} and got {E5031|declined} again."
      - "the basket empties after the failed {checkout|payment}."
  purple night vision:  # it splits off "camera offline", whose words it shares
    bursts: [{day: 10.4, days: 7, peak: 0.2}]
    openings:
      - "{my|our|the} Pellix camera {shows|has|records} a purple {picture|tint|image} in night vision."
      - "night vision on the {Pellix|Pellix camera|camera} {turned|is all|went} purple."
      - "Pellix camera {infrared|night vision} {stuck on|broken}, {everything is purple|purple tint everywhere}."
    details:
      - "the infrared filter {clicks|seems stuck}."
      - "the {picture|image} {stays purple|has a tint} in daylight too."
      - "I restarted the camera and {night vision|the tint} is the same."
  phishing:
    bursts: [{day: 13.3, days: 2.5, peak: 0.25}]
    openings:
      - "I {got|received} a suspicious {SMS|text message} about a {prize|voucher|gift voucher}, is it {a scam|phishing}?"
      - "{phishing|scam} {SMS|message} in your name {promises|offers} a {free voucher|prize}."
      - "is {this|the} {voucher|prize} SMS {genuine|really from you|a scam}? It looks like phishing."
    details:
      - "the {sender|website} looks {fake|suspicious}."
      - "I {clicked|opened} the SMS before I saw that it was {phishing|a scam}."
      - "how did the scammers get my number?"
  lock battery:
    bursts: [{day: 18.35, days: 8, peak: 0.16}]
    openings:
      - "{my|our|the} Kestrio {door |}lock {drains|empties|eats} its {battery|batteries} {in two days|overnight|within a week}."
      - "Kestrio {lock |}battery {drain|is flat again|warning every day}."
      - "{new|fresh} batteries {die|drain|go flat} {quickly|in days} in the Kestrio lock."
    details:
      - "the {keypad|lock} {died|went dark} and we couldn't open the door."
      - "I use {alkaline|lithium|rechargeable} batteries."
      - "the battery {used to last|lasted} {months|a year} before."
  smoke detector recall:
    bursts: [{day: 21.4, days: 4, peak: 0.3}]
    openings:
      - "is my Fumara smoke detector {part of|affected by|included in} the recall?"
      - "I {read|heard} about the {Fumara|smoke detector|Fumara detector} recall, {how do I get a replacement|is mine safe}?"
      - "Fumara recall: {where is the serial number|I need a replacement detector|which smoke detectors are affected}?"
    details:
      - "the serial number {starts with FM7|is on the recall list}."
      - "should I take the {smoke |}detector down until the replacement comes?"
      - "we have {two|three|four} Fumara detectors."
