/** An OpenStreetMap tag. */
export type Tag = readonly [key: string, value: string];

/** Tags, and the words that people use for them. */
const CATEGORIES: readonly (readonly [tags: string, words: string])[] = [
  ['shop=car_repair', 'car repair, auto repair, car service, сто, автосервис, автомастерская'],
  ['shop=tyres', 'tyre, tire, шиномонтаж'],
  ['amenity=car_wash', 'car wash, автомойка'],
  ['amenity=fuel', 'fuel, gas station, petrol station, заправка, заправки, азс'],
  ['amenity=charging_station', 'charging station, зарядка'],
  ['amenity=parking', 'parking, парковка, парковки, стоянка'],
  ['amenity=pharmacy', 'pharmacy, pharmacies, drugstore, аптека, аптеки'],
  ['amenity=hospital', 'hospital, больница'],
  ['amenity=clinic amenity=doctors', 'clinic, doctor, поликлиника, клиника'],
  ['amenity=dentist', 'dentist, стоматология'],
  ['amenity=bank', 'bank, банк, банки'],
  ['amenity=atm atm=yes', 'atm, атм, банкомат, банкоматы'],
  ['amenity=cafe', 'cafe, café, coffee, coffee shop, кафе, кофейня'],
  ['amenity=restaurant', 'restaurant, ресторан, рестораны'],
  ['amenity=fast_food', 'fast food, фастфуд'],
  ['amenity=bar amenity=pub', 'bar, pub, бар'],
  ['amenity=school', 'school, школа, школы'],
  ['amenity=kindergarten', 'kindergarten, детский сад'],
  ['amenity=library', 'library, libraries, библиотека'],
  ['amenity=post_office', 'post office, почта'],
  ['amenity=police', 'police, полиция'],
  ['amenity=toilets', 'toilet, туалет'],
  ['amenity=cinema', 'cinema, кинотеатр'],
  ['shop=supermarket', 'supermarket, супермаркет, супермаркеты'],
  ['shop=supermarket shop=convenience', 'shop, store, grocery, groceries, магазин, магазины, продукты'],
  ['shop=bakery', 'bakery, bakeries, пекарня, булочная'],
  ['tourism=hotel', 'hotel, гостиница, отель'],
  ['tourism=museum', 'museum, музей'],
  ['leisure=park', 'park, парк'],
  ['highway=bus_stop', 'bus stop, остановка'],
];

const BY_WORD = new Map(CATEGORIES.flatMap(([tags, words]) => words.split(', ').map((word) => [word, tags] as const)));

const tagOf = (text: string): Tag => text.split('=', 2).map((part) => part.trim()) as [string, string];

/** The tags of a category, any of which will do. `key=value` is taken as it is, and an unknown word as a kind of shop. */
export function tagsOf(category: string): { tags: Tag[]; isGuess: boolean } {
  if (/^[^=]+=[^=]+$/.test(category)) return { tags: [tagOf(category)], isGuess: false };
  const word = category
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, ' ');
  const known = BY_WORD.get(word) ?? BY_WORD.get(word.replace(/s$/, ''));
  return { tags: known ? known.split(' ').map(tagOf) : [['shop', word.replaceAll(' ', '_')]], isGuess: !known };
}
