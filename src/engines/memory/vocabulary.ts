/** The tokens of HTML's `autocomplete` attribute, each with what people call the same thing. */
const PHRASES: Readonly<Record<string, string>> = {
  name: 'name, full name, complete name, legal name, first and last name, nom complet, nombre completo, vollstandiger name',
  'honorific-prefix': 'salutation, honorific, name prefix, anrede, civilite',
  'given-name': 'first name, given name, forename, christian name, fname, vorname, prenom',
  'additional-name': 'middle name, middle initial',
  'family-name': 'last name, family name, surname, lname, nachname, familienname, nom de famille, apellido, cognome',
  'honorific-suffix': 'name suffix',
  nickname: 'nickname, screen name, display name',
  username: 'username, login name, user id',
  'organization-title': 'job title, job role, position, occupation, profession',
  organization:
    'company, company name, organization, organisation, organization name, organisation name, ' +
    'employer, employer name, business name, firm, firma, entreprise, empresa',
  'street-address':
    'address, street, street address, postal address, mailing address, home address, strasse, adresse, direccion',
  'address-line1': 'address line 1, address 1, street 1, street address 1',
  'address-line2': 'address line 2, address 2, street 2, street address 2, apartment, apt, suite',
  'address-line3': 'address line 3, address 3',
  'address-level1': 'state, province, region, county, bundesland',
  'address-level2': 'city, town, locality, stadt, ort, ville, ciudad',
  'country-name': 'country, country name, country of residence, land, pays, pais',
  'postal-code': 'postcode, postal code, zip, zip code, zip postal code, plz, postleitzahl, code postal, codigo postal',
  email: 'email, email address, mail, mail address, email id, email adresse, courriel, correo electronico',
  tel:
    'phone, phone number, phone no, telephone, telephone number, tel, mobile, mobile number, mobile phone, mobile phone number, ' +
    'cell, cell phone, cell number, contact number, telefon, telefono',
  'tel-country-code': 'dialling code, dialing code, calling code',
  'tel-extension': 'phone extension',
  bday: 'birthday, date of birth, birth date, dob, born, geburtsdatum, date de naissance, fecha de nacimiento',
  'bday-day': 'day of birth',
  'bday-month': 'month of birth, birth month',
  'bday-year': 'year of birth, birth year',
  sex: 'sex, gender, geschlecht',
  url: 'website, homepage, url, website url, web address',
  language: 'language, preferred language, sprache, langue, idioma',
};

/** Tokens that differ only in how the value is written. */
const SAME_AS: Readonly<Record<string, string>> = { country: 'country-name', 'tel-national': 'tel' };

/** Words of a label or key that say nothing about which fact is meant. */
const FILLER = new Set(
  'please enter type your my the a an what is s required optional confirm repeat retype re again'.split(' '),
);

/** Lower-case words without accents, from a label or from a key in any naming style. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/(?<=\p{sc=Latin})\p{M}+/gu, '');
  const spaced = plain.replace(/\be[-_ ]?mail/gi, 'email').replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\d)/gu, ' ');
  return (
    spaced
      .toLowerCase()
      .replaceAll('ß', 'ss')
      .match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
  );
}

export const meaningfulWords = (text: string): string[] => wordsOf(text).filter((word) => !FILLER.has(word));

/** Without spaces, so that "post code" is "postcode". */
const TOKEN_BY_PHRASE = new Map(
  Object.entries(PHRASES).flatMap(([token, phrases]) =>
    [token, ...phrases.split(', ')].map((phrase): [string, string] => [wordsOf(phrase).join(''), token]),
  ),
);
const LONGEST_PHRASE = 4;

export interface Meaning {
  /** The autocomplete tokens that the text names, in order. */
  tokens: string[];
  /** Its other words, such as "billing" or "emergency". */
  qualifiers: string[];
}

/** Reads the longest phrases first, so that "company name" is an organization and "e-mail address" no street. */
export function meaningOf(text: string): Meaning {
  const words = meaningfulWords(text);
  const tokens = new Set<string>();
  const qualifiers: string[] = [];
  while (words.length > 0) {
    let length = Math.min(LONGEST_PHRASE, words.length);
    while (length > 1 && !TOKEN_BY_PHRASE.has(words.slice(0, length).join(''))) length--;
    const phrase = words.splice(0, length).join('');
    const token = TOKEN_BY_PHRASE.get(phrase);
    if (token) tokens.add(token);
    else if (phrase !== 'or') qualifiers.push(phrase);
  }
  return { tokens: [...tokens], qualifiers };
}

/** The meaning of an `autocomplete` attribute, such as "shipping postal-code". None for "off" and for made-up values. */
export function meaningOfAttribute(attribute: string): Meaning | undefined {
  const parts = attribute
    .toLowerCase()
    .split(/\s+/)
    .filter((part) => part !== '' && part !== 'webauthn' && !part.startsWith('section-'));
  const last = parts.pop() ?? '';
  const token = Object.hasOwn(SAME_AS, last) ? (SAME_AS[last] as string) : last;
  const isKnown = Object.hasOwn(PHRASES, token) || /^(?:tel-|address-level|transaction-|photo$|impp$)/.test(token);
  return isKnown ? { tokens: [token], qualifiers: parts.filter((part) => part !== 'mobile') } : undefined;
}
