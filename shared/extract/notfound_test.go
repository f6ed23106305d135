package extract

import (
	"strings"
	"testing"
)

func TestWhichPagesAreSoft404s(t *testing.T) {
	long := strings.Repeat("<p>Broken links cost a harbour's site its visitors, and each deserves a look.</p>", 30)
	for _, c := range []struct {
		title, main string
		want        bool
	}{
		{"404 - Page not found", "<h1>Page not found</h1><p>Sorry, there is nothing at /lost.</p>", true},
		{"404 Not Found", "<h1>Not Found</h1><p>The requested URL was not found on this server.</p>", true},
		{"Harbour", "<h1>404</h1>", true},
		{"Harbour", "<h1>Page not found</h1><p>Try the menu, or go back.</p>", true},
		{"Harbour", "<h2>Oops! That page can’t be found.</h2><p>It looks like nothing was found at this location.</p>", true},
		{"Harbour", "<p>The page you are looking for doesn't exist.</p>", true},
		{"Oops! | Harbour", "<h1>Oops! That page can’t be found.</h1><p>Try a search?</p>", true},
		{"Seite nicht gefunden | Hafen", "<p>Die angeforderte Seite existiert nicht.</p>", true},
		{"Erreur 404", "<h1>Page introuvable</h1><p>La page demandée n’existe pas.</p>", true},
		{"Puerto", "<h1>Página no encontrada</h1><p>Lo sentimos, vuelve al inicio.</p>", true},
		{"Страница не найдена", "<p>Запрашиваемая страница не существует.</p>", true},
		{"404页面不存在", "<p>抱歉，您访问的页面不存在。</p>", true},
		{"港", "<h1>ページが見つかりません</h1><p>お探しのページは存在しません。</p>", true},

		{"404 Not Found", "<h1>404 Not Found</h1><p>Sorry, this page was not found: we have all read it.</p>" + long, false},
		{"404 Not Found - Manual", "<h1>404 Not Found</h1><p>This status means that the requested page was not found.</p>", false},
		{"Not Found", "<h1>Not Found</h1><p>The key has no value. Create it first.</p>", false},
		{"File not found - Forum", "<h1>File not found</h1><p>Sorry to ask, but I get this on my home page.</p>", false},
		{"Search results for oars", "<h1>Nothing found</h1><p>Sorry, try other words.</p>", false},
		{"Harbour", "<h1>Nothing found</h1><p>Sorry, but nothing matched your search terms.</p>", false},
		{"Room 404", "<h1>Room 404</h1><p>Sorry, closed on Mondays.</p>", false},
		{"404", "<h1>404</h1><p>The bus leaves the pier every hour.</p>", false},
		{"Contact", "<h1>Contact</h1><p>Ring the bell.</p>", false},
	} {
		body := `<meta charset="utf-8"><title>` + c.title + `</title><nav><a href="/">Home</a></nav><main>` + c.main + `</main>`
		doc, err := Parse(Input{URL: "https://example.org/lost", ContentType: "text/html", Body: []byte(body)}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		if doc.NotFound != c.want {
			t.Errorf("%q with the title %q and the text %.90q: NotFound is %v", c.title, doc.Title, doc.Text, doc.NotFound)
		}
	}
}
