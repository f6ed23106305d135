package urls

import (
	"math"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// specialPage stands for MediaWiki's special pages, which are known by their namespace and not by a form.
var specialPage = &form{rule: "special_page", what: "a special page of MediaWiki", rank: math.MaxInt}

// isSpecialPage reports whether an escaped title is that of a special page. A headline such as "Special:_The_Film"
// is not, nor is a tag such as "Special:offers", unless it stands where MediaWiki puts its titles.
func isSpecialPage(title string, inWiki bool) bool {
	if !strings.Contains(title, ":") && !strings.Contains(title, "%3A") {
		return false
	}
	namespace, name, _ := strings.Cut(unescape(title), ":")
	name, _ = splitAt(name, '/')
	first, _ := utf8.DecodeRuneInString(name)
	return specialNamespaces()[namespace] && !leadsToPages()[name] &&
		unicode.IsLetter(first) && (inWiki || !unicode.IsLower(first))
}

// leadsToPages holds the special pages that redirect to an article or a file, or list all articles. They may be
// the only way to those.
var leadsToPages = sync.OnceValue(func() map[string]bool {
	return set(`FilePath Redirect
		MyLanguage Meine_Sprache Ma_langue MiIdioma MiaLingua MijnTaal Mój_język Мой_язык 自分の言語 我的语言 내언어
		AllPages Allpages Alle_Seiten Toutes_les_pages Todas TutteLePagine Todas_as_páginas AllePaginas
		Wszystkie_strony Все_страницы ページ一覧 所有页面 모든문서`)
})

// specialNamespaces holds the namespace's name in the languages of MediaWiki 1.39, except for "Wiki" and "Extra",
// under which other wikis keep articles.
var specialNamespaces = sync.OnceValue(func() map[string]bool {
	return set(`
		Amẓli Aptaca Arbennek Arbennig Arnawlı Arnaýı Bağse Berezi Dibar Diŋ'gahim Doxmeli Eihhrâhpa Er_lheh
		Erenoamáš Eri Erikoine Especial Espesial Espesiat Espesiál Espesyal Husus Ibidasanzwe Ihü_kárírí
		Immikkut Impotant Ippiziari Ispetziale Istimewa Istimiwa Jagleel Kasi’iked Kerfissíða Khas
		Kingal_nanaq Kotakahi Kusuih Kusus Këcëweek Maalum Maasus Mahsus Makehe Manokana Maxsus Mba'echĩchĩ
		Mirunggan Natatangi Nōncuahquīzqui Papa_nui Patikos Pinaurog Posebno Pàtàkì Sapak Sapaq Schbezial
		Schbädsjaal Serstakt Seviškuo Si_tohude Sipeciås Sipesol Soronko Specala Speciaal Special Specialaĵo
		Speciale Specialine Specialis Specialne Specialnje Specialus Speciaol Speciel Specioal Speciàle
		Speciális Speciální Speciâl Speciālin Specjalna Specjalnô Specēlos Speisialta Spesiaal Spesial
		Spesyal Spetziali Spezial Speçałe Speçiale Speċjali Spiciali Spèciâl Spécial Syndrig Szpecyjalna
		Sònraichte Tallituslehekülg Taybet Tek-pia̍t Toiminnot Tooimah Uslig Uzalutno Uzzig Vonọtaun
		Wat_khwo Xususi Xüsusi Xısusi khaas kin_iniptnaq pinakisumaljiyan rirci sazumaay Èspésyal Özel
		Ýörite Đặc_biệt Špeciálne Ειδικό Ειδικόν Адмысловае Аналлаах Арнайы Атайын Аҥылу Башка Башка_тевень
		Белхан Вижа Гӏулакха Къуллугъирал_лажин Къуллукъ Көдлхнә Лӱмын_ыштыме Махсус Нарочьна Окреме Отсасян
		Панель Посебно Сæрмагонд Служебная Специални Специјална Спеціальна Спецӹлӹштӓш Спэцыяльныя Тусгай
		Тускай Тусхай Хъулухъалъулаб Цастәи Шпеціална Ятарлă Սպասարկող באַזונדער מיוחד ئالاھىدە اؤزل ارنايى
		تایبەت حاص خاص شا ویژه ځانگړی ڤیجە ۆێک ܕܝܠܢܝܐ ޚާއްސަ ߞߙߍߞߙߍߣߍ߲ खास बिशेष विशेश विशेष विशेषः विसेस
		বিশেষ ਖ਼ਾਸ વિશેષ ବିଶେଷ சிறப்பு ప్రత్యేక ವಿಶೇಷ ವಿಸೇಸೊ പ്രത്യേകം විශේෂ พิเศษ ພິເສດ တဲး၀ါး တၟေင် အထူး
		ၶိုၵ်ႉတွၼ်း სპეციალური ልዩ ፍሉይ ពិសេស ᨻᩥᩔᩮ ᱟᱥᱚᱠᱟᱭ 特別 特殊 ꠛꠤꠡꠦꠡ ꯑꯈꯟꯅꯕ 특수`)
})
