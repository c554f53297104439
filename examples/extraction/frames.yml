version: 1

signing:
  verbs: [sign, ratify]
  slots:
    signer: {role: subject, type: [PERSON, ORG, PLACE]}
    bill: {role: object, required: true}
    date: {role: time, type: DATE}

acquisition:
  verbs: [buy, acquire, purchase, take over]
  patterns:
    # "Halden Freight's takeover of Borg Marine"
    - - {RIGHT_ID: deal, RIGHT_ATTRS: {LEMMA: {IN: [takeover, acquisition, purchase]}}}
      - {LEFT_ID: deal, REL_OP: ">", RIGHT_ID: buyer, RIGHT_ATTRS: {DEP: poss}}
      - {LEFT_ID: deal, REL_OP: ">", RIGHT_ID: of, RIGHT_ATTRS: {LOWER: of}}
      - {LEFT_ID: of, REL_OP: ">", RIGHT_ID: bought, RIGHT_ATTRS: {DEP: pobj}}
  slots:
    buyer: subject
    bought: {role: object, required: true}
    seller: from
    price: {role: for, type: MONEY}
    date: time
