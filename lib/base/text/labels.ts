/** The legacy encodings of https://encoding.spec.whatwg.org/#names-and-labels. */

export interface LegacyEncoding {
  name: string;
  /** ICU's name for the nearest that it has. */
  charset: string;
  isSingleByte: boolean;
}

type Row = [name: string, labels: string, charset?: string];

const iso = (part: number, labels: string): Row => [
  `iso-8859-${part}`,
  `iso-?8859-${part}|iso8859${part}|iso_8859-${part}|${labels}`,
];
const windows = (page: number, labels = `x-cp${page}`): Row => [`windows-${page}`, `cp${page}|${labels}`];

const SINGLE_BYTE: Row[] = [
  windows(
    1252,
    'x-cp1252|ansi_x3.4-1968|(?:us-)?ascii|cp819|ibm819|csisolatin1|iso-?8859-1|iso88591|iso_8859-1(?::1987)?|iso-ir-100|l1|latin1',
  ),
  windows(1254, 'x-cp1254|csisolatin5|iso-?8859-9|iso88599|iso_8859-9(?::1989)?|iso-ir-148|l5|latin5'),
  ...[1250, 1251, 1253, 1255, 1256, 1257, 1258].map((page) => windows(page)),
  ['windows-874', 'dos-874|iso-?8859-11|iso885911|tis-620'],
  iso(2, 'csisolatin2|iso-ir-101|iso_8859-2:1987|l2|latin2'),
  iso(3, 'csisolatin3|iso-ir-109|iso_8859-3:1988|l3|latin3'),
  iso(4, 'csisolatin4|iso-ir-110|iso_8859-4:1988|l4|latin4'),
  iso(5, 'csisolatincyrillic|cyrillic|iso-ir-144|iso_8859-5:1988'),
  iso(6, 'arabic|asmo-708|csiso88596[ei]|csisolatinarabic|ecma-114|iso-8859-6-[ei]|iso-ir-127|iso_8859-6:1987'),
  iso(7, 'csisolatingreek|ecma-118|elot_928|greek8?|iso-ir-126|iso_8859-7:1987|sun_eu_greek'),
  iso(8, 'csiso88598e|csisolatinhebrew|hebrew|iso-8859-8-e|iso-ir-138|iso_8859-8:1988|visual'),
  ['iso-8859-8-i', 'csiso88598i|logical', 'iso-8859-8'],
  iso(10, 'csisolatin6|iso-ir-157|l6|latin6'),
  ['iso-8859-13', 'iso8859-?13'],
  ['iso-8859-14', 'iso8859-?14'],
  iso(15, 'csisolatin9|l9'),
  ['iso-8859-16', 'iso-8859-16', 'iso-8859-15'],
  ['ibm866', '(?:cp|csibm)?866'],
  ['koi8-r', 'cskoi8r|koi8?|koi8_r'],
  ['koi8-u', 'koi8-ru'],
  ['macintosh', 'csmacintosh|mac|x-mac-roman'],
  ['x-mac-cyrillic', 'x-mac-ukrainian'],
  ['x-user-defined', 'x-user-defined', 'iso-8859-1'],
];

const MULTI_BYTE: Row[] = [
  ['gbk', 'chinese|csgb2312|csiso58gb231280|gb_?2312|gb_2312-80|iso-ir-58|x-gbk', 'gb18030'],
  ['gb18030', 'gb18030'],
  ['big5', 'big5-hkscs|cn-big5|csbig5|x-x-big5'],
  ['euc-jp', 'cseucpkdfmtjapanese|x-euc-jp'],
  ['iso-2022-jp', 'csiso2022jp'],
  ['shift_jis', 'csshiftjis|ms932|ms_kanji|shift-jis|sjis|windows-31j|x-sjis'],
  ['euc-kr', 'cseuckr|csksc56011987|iso-ir-149|korean|ks_c_5601-198[79]|ksc_?5601|windows-949'],
];

/** `label` is trimmed and in lower case. */
export function findLegacyEncoding(label: string): LegacyEncoding | undefined {
  const row = [...SINGLE_BYTE, ...MULTI_BYTE].find(
    ([name, labels]) => label === name || new RegExp(`^(?:${labels})$`).test(label),
  );
  return row && { name: row[0], charset: row[2] ?? row[0], isSingleByte: SINGLE_BYTE.includes(row) };
}
