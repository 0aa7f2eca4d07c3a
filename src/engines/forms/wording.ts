// How buttons and messages are worded. Shared by Node and the page script.

/** @param unspaced Phrases of scripts that do not mark where a word ends. */
const anyOf = (phrases: string, unspaced?: string): RegExp =>
  new RegExp(`(?<![\\p{L}])(?:${phrases.replace(/\s*\n\s*/g, '')})(?![\\p{L}])${unspaced ? `|${unspaced}` : ''}`, 'iu');

export const GOES_ON = anyOf(
  'next|continue|proceed|review|weiter|suivant|continuer|siguiente|continuar|próximo|avanti|prosegui|continua|volgende|verder|dalej|далее|продолжить',
  '下一步|继续|繼續|次へ|確認画面|다음',
);

export const SENDS = anyOf(
  `submit|send|save|finish|done|complete|confirm|register|sign ?(?:up|in)|log ?in|create|subscribe|apply|order|pay|book|
  buy|checkout|post|publish|update|join|search|go|ok|senden|absenden|speichern|anmelden|envoyer|valider|enregistrer|enviar|guardar|salvar|invia|salva|
  versturen|verzenden|opslaan|wyślij|zapisz|отправить|сохранить`,
  '提交|保存|发送|送信|登録|제출|저장',
);

export const GOES_BACK = anyOf(
  'back|previous|prev|zurück|précédent|retour|atrás|anterior|voltar|indietro|vorige|terug|wstecz|назад',
  '上一步|返回|戻る|이전',
);

export const UNDOES = anyOf(
  'cancel|reset|clear|delete|remove|discard|close|skip|abbrechen|löschen|annuler|supprimer|cancelar|annulla|annuleren|wissen|anuluj|отмена',
  '取消|重置|删除|キャンセル|リセット|削除|취소',
);

export const SIDE_STEP = anyOf(
  'draft|later|preview|coupon|promo|voucher|with (?:google|apple|facebook|github|microsoft)',
);

export const COMPLAINS = anyOf(
  `errors?|invalid|incorrect|wrong|required|failed|failure|missing|must|cannot|can[’']t|could not|couldn[’']t|unable|
  not (?:valid|allowed|accepted|saved|sent|found|match|available)|already (?:taken|exists|in use|registered|used)|is taken|too (?:short|long|many)|
  try again|declined|denied|rejected|expired|please (?:enter|select|choose|fill|provide|correct|fix|accept)|
  ungültige?[rs]?|fehler|erreur|invalide|inválid[oa]|erro|errore|ongeldige?|błąd|nieprawidłow[aey]|ошибка`,
  '错误|失败|エラー|失敗|오류',
);

export const CONFIRMS = anyOf(
  `thanks?|success|successful|successfully|saved|updated|sent|submitted|received|confirmed|created|welcome|subscribed|registered|
  danke|dank|gespeichert|merci|enregistrée?s?|gracias|guardad[oa]s?|obrigad[oa]|grazie|bedankt|opgeslagen|dziękujemy|zapisano|спасибо|сохранен[оы]`,
  '成功|谢谢|ありがとう|完了しました|감사합니다',
);
