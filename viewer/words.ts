/** The page's language. In a sentence, backticks mark code. */
import { english } from './words-en';
import { chinese } from './words-zh';

export type Words = typeof english;
export type Language = 'en' | 'zh';

export function inLanguage<Text>(inEnglish: Text, inChinese: Text): Text {
  return document.documentElement.lang === 'zh' ? inChinese : inEnglish;
}

export function words(): Words {
  return inLanguage(english, chinese);
}

/** The first that the page has, of tags such as `zh-CN`. */
export function languageOf(tags: string[]): Language {
  return /^zh/i.test(tags.find((tag) => /^(en|zh)([-_]|$)/i.test(tag)) ?? '') ? 'zh' : 'en';
}
