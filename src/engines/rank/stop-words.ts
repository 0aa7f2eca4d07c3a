const ENGLISH = `a about above after again against all also am an and any are as at be because been before being below between both but by
  can could d did do does doing don down during each few for from further had has have having he her here hers herself him himself his how
  i if in into is it its itself just ll m may me might more most must my myself no nor not of off on once only or other our ours ourselves out over own
  re s same shall she should so some such t than that the their theirs them themselves then there these they this those through to too
  under until up us ve very was we were what when where which while who whom whose why will with would you your yours yourself yourselves`;

const RUSSIAN = `а без бы был была были было быть в вам вас весь во вот все всех вы где да даже для до его ее ей ему если есть еще же за зачем здесь
  и из или им их к как какая какие каким каких какого какое какой каком какую когда кого ком кому которая которого которое котором которые который
  которых кто куда ли между меня мне мы на над нам нас не него нее ней нет ни них но ну о об он она они оно от перед по под после почему при про
  с сколько со так также там тем то того тоже только том тот тут ты у уже чего чем через что чтобы эта эти этих это этого этой этом этот эту я`;

/** Words of grammar, which say nothing of a text's subject. In lower case, with е for ё. */
export const STOP_WORDS: ReadonlySet<string> = new Set(`${ENGLISH} ${RUSSIAN}`.split(/\s+/));

/** Words with which any request is phrased, whatever it is about. They are rare in descriptions, so rarity alone would overrate them. */
export const REQUEST_WORDS = `please kindly thanks hello help assist need want like wonder interested try look find get give provide show tell know let
  make use able way possible information info detail specific particular something anything thing good best great really currently right well
  various different include related regarding based available tool`;
