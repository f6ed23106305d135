package challenge

import (
	"strings"

	"golang.org/x/net/html"
)

// AsksToSignIn reports whether a page is a sign-in form: it is short, it has a field to fill in, and
// its title says so or it has little else than a field for a password. A box in a page's margin does not count.
func AsksToSignIn(root *html.Node) bool {
	if !isShort(root) {
		return false
	}
	s := summarize(root)
	titled := isSignInTitle(s.title) || isSignInTitle(s.headline)
	return (s.form && titled) || (s.password && !s.prose &&
		(len(s.text) < briefText || s.links <= fewLinks && len(s.text) < 2*briefText))
}

func isSignInTitle(title string) bool {
	for _, part := range titleParts(title) {
		for _, words := range []string{
			"sign in", "sign-in", "log in", "login", "log on", "please sign in", "please log in", "member login",
			"user login", "session expired", "authentication required",
			"anmelden", "anmeldung", "connexion", "se connecter", "iniciar sesión", "accedi", "entrar", "вход",
			"войти", "登录", "ログイン",
		} {
			if part == words || strings.HasPrefix(part, words+" to ") {
				return true
			}
		}
	}
	return false
}
