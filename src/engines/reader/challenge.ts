import { anyOf } from './patterns.js';

/** What a check for robots says. An article may say so too, so only a page with little text is one. */
export const CHALLENGE_WORDS = anyOf(
  'i',
  /(?:verify(?:ing)?|confirm|prove) (?:that )?you(?: a|['’])re (?:a )?(?:human|not a (?:ro)?bot)/,
  /are you (?:a )?(?:robot|human)|i['’]m not a robot/,
  /checking (?:your browser|if the site connection)|unusual traffic from/,
  /(?:complete|solve|enter) the (?:captcha|security check)/,
  /enable javascript and cookies to continue|press (?:&|and) hold/,
  /подтвердите, что (?:вы не робот|запросы)|人机验证/,
);
