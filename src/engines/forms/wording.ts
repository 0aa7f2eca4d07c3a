// How buttons and messages are worded. Shared by Node and the page script.

const anyOf = (phrases: string): RegExp =>
  new RegExp(`(?<![\\p{L}])(?:${phrases.replace(/\s*\n\s*/g, '')})(?![\\p{L}])`, 'iu');

export const GOES_ON = anyOf('next|continue|proceed|review|weiter|suivant|continuer|siguiente|continuar|avanti|далее');

export const SENDS =
  anyOf(`submit|send|save|finish|done|complete|confirm|register|sign ?(?:up|in)|log ?in|create|subscribe|apply|order|pay|book|
  buy|checkout|post|publish|update|join|search|go|ok|senden|absenden|speichern|anmelden|envoyer|valider|enviar|guardar|invia|отправить|сохранить`);

export const GOES_BACK = anyOf('back|previous|prev|zurück|précédent|retour|atrás|anterior|назад');

export const UNDOES = anyOf(
  'cancel|reset|clear|delete|remove|discard|close|skip|abbrechen|löschen|annuler|supprimer|cancelar|отмена',
);

export const SIDE_STEP = anyOf(
  'draft|later|preview|coupon|promo|voucher|with (?:google|apple|facebook|github|microsoft)',
);

export const COMPLAINS =
  anyOf(`errors?|invalid|incorrect|wrong|required|failed|failure|missing|must|cannot|can[’']t|could not|couldn[’']t|unable|
  not (?:valid|allowed|accepted|saved|sent|found|match|available)|already (?:taken|exists|in use|registered|used)|is taken|too (?:short|long|many)|
  try again|declined|denied|rejected|expired|please (?:enter|select|choose|fill|provide|correct|fix|accept)|ungültig|fehler|erreur|ошибка`);

export const CONFIRMS = anyOf(
  'thanks?|success|successful|successfully|saved|sent|submitted|received|confirmed|created|welcome|subscribed|registered|danke|merci|gracias|спасибо',
);
