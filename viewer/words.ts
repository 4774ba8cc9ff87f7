/** The page's language. In a sentence, backticks mark code. */
import { english } from './words-en';
import { chinese } from './words-zh';

export type Words = typeof english;
export type Language = 'en' | 'zh';

export function words(): Words {
  return document.documentElement.lang === 'zh' ? chinese : english;
}

export function browserLanguage(): Language {
  return navigator.languages.find((tag) => /^(en|zh)\b/.test(tag))?.startsWith('zh') ? 'zh' : 'en';
}
