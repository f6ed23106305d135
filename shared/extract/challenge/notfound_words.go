package challenge

// The words of pages that were not found, in English, German, French, Spanish, Portuguese, Italian, Dutch, Polish,
// Swedish, Turkish, Indonesian, Russian, Arabic, Chinese, Japanese and Korean.
const (
	// headingFillers may stand anywhere in one of notFoundHeadings.
	headingFillers phrases = "|404|http|error|oops|ooops|whoops|uh|oh|sorry|the|this|that|fehler|die|diese|erreur|oups|" +
		"la|cette|esta|erro|errore|fout|błąd|fel|hata|ошибка|خطأ|错误|錯誤|エラー|오류|"

	notFoundHeadings phrases = "|not found|page not found|file not found|document not found|content not found|" +
		"article not found|post not found|product not found|page was not found|page cannot be found|" +
		"page can t be found|page could not be found|page couldn t be found|page does not exist|page doesn t exist|" +
		"page no longer exists|page is missing|page missing|no such page|nothing here|nothing found|" +
		"we can t find page|we couldn t find page|we could not find page|" +
		"nicht gefunden|seite nicht gefunden|seite wurde nicht gefunden|seite konnte nicht gefunden werden|" +
		"seite existiert nicht|page introuvable|page non trouvée|page inexistante|page n existe pas|page est introuvable|" +
		"página no encontrada|no encontrado|página no existe|no se encontró página|no se ha encontrado página|" +
		"página não encontrada|não encontrado|página não existe|pagina non trovata|pagina non esiste|" +
		"pagina niet gevonden|niet gevonden|nie znaleziono strony|strona nie została znaleziona|strona nie istnieje|" +
		"sidan hittades inte|sidan kunde inte hittas|sayfa bulunamadı|halaman tidak ditemukan|" +
		"страница не найдена|не найдено|страница не существует|الصفحة غير موجودة|" +
		"页面未找到|页面不存在|找不到页面|未找到页面|页面没有找到|找不到网页|找不到頁面|找不到網頁|頁面不存在|" +
		"ページが見つかりません|ページが見つかりませんでした|お探しのページは見つかりませんでした|" +
		"お探しのページが見つかりません|페이지를 찾을 수 없습니다|"

	// thePageAskedFor is how a notice names the page that the visitor wanted. thisPage is the same in words that other
	// pages use too.
	thePageAskedFor phrases = "|page you are looking for|page you re looking for|page you were looking for|" +
		"page you requested|page you have requested|page you asked for|page you are trying|page you tried|" +
		"requested page|requested url|angeforderte seite|gesuchte seite|gewünschte seite|aufgerufene seite|" +
		"page demandée|page que vous|página solicitada|página que buscas|página que busca|página que estás buscando|" +
		"página que você|página que procura|pagina richiesta|pagina che stai cercando|pagina che cerchi|" +
		"opgevraagde pagina|pagina die je zoekt|pagina die u zoekt|strona której szukasz|sidan du|aradığınız sayfa|" +
		"halaman yang anda|запрашиваемая страница|запрошенная страница|الصفحة المطلوبة|الصفحة التي تبحث|" +
		"访问的页面|請求的頁面|请求的页面|お探しのページ|指定されたページ|요청하신 페이지|"
	thisPage phrases = "|this page|that page|the page|this address|this location|this url|on this server|looking for|" +
		"you requested|diese seite|die seite|cette page|la page|esta página|la página|a página|questa pagina|la pagina|" +
		"deze pagina|de pagina|strona|strony|sidan|sayfa|halaman|страница|страницы|الصفحة|页面|頁面|ページ|페이지|"

	denials phrases = "|not found|not be found|cannot be found|t be found|not find|cannot find|t find|t seem to find|" +
		"not exist|t exist|no longer exists|nothing was found|been removed|nicht gefunden|existiert nicht|nicht finden|" +
		"gibt es nicht|introuvable|existe pas|existe plus|pas été trouvée|no existe|no se encuentra|no se encontró|" +
		"no se ha encontrado|não existe|não foi encontrada|non esiste|non è stata trovata|bestaat niet|niet gevonden|" +
		"nie istnieje|nie znaleziono|finns inte|inte hittas|bulunamadı|tidak ditemukan|не найдена|не существует|" +
		"غير موجودة|不存在|找不到|未找到|見つかりません|存在しません|찾을 수 없|존재하지 않|"

	apologies phrases = "|sorry|oops|whoops|unfortunately|leider|entschuldigung|désolé|désolés|lo sentimos|desculpe|" +
		"spiacenti|helaas|przepraszamy|tyvärr|üzgünüz|maaf|извините|к сожалению|عذرا|抱歉|对不起|申し訳|죄송|"
	waysOut phrases = "|try a search|try searching|check the address|check the url|" +
		"home|homepage|front page|go back|nothing here|nothing at|nginx|startseite|accueil|inicio|" +
		"página inicial|startpagina|główną|główna|głównej|startsidan|ana sayfa|beranda|главную|الرئيسية|首页|首頁|" +
		"トップページ|홈으로|"

	// discussion marks a text that explains the error or asks about it, or that reports on a search.
	discussion phrases = "|status code|response code|means|indicates|occurs|returns|returned|raised|thrown|" +
		"exception|when|i get|i got|i am getting|i m getting|i keep|my|anyone|posted|replies|your search|no results|" +
		"statuscode|bedeutet|ich|signifie|indique|j ai|significa|indica|betekent|oznacza|означает|" +
		"状态码|表示服务器|ステータスコード|상태 코드|"
	searches phrases = "|search results|results for|you searched|suchergebnisse|résultats|resultados|risultati|" +
		"zoekresultaten|результаты поиска|搜索结果|検索結果|"
)
