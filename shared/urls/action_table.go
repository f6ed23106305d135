package urls

// actionTable says how common programs write the links that act on a page, or show it in another way. A word such as
// "history" or "print" may name a real page, so it counts only beside something else that the program writes.
// A rule's name is stored in counters, and the first rule that applies is the one named.
//
// Each line is a form: a path, and after "?" the parameters that the URL must have among its own.
//
//	a/b      the path ends so; /a/b is the whole path, and //host/a/b names the host too
//	a|b      either word; a word may begin or end with *
//	* and ** one segment, and any number of them
//	{name}   a segment or a value of one of the shapes in action_form.go
//	[a]      the mark: the segment or parameter that names the action, which is spelt out in full
var actionTable = []struct{ rule, what, forms string }{
	{"login", "a link to log in, log out or register", `
		[login|log-in|signin|sign_in|sign-in|logout]?next|return*|redirect*|destination|back*|continue|refer*
		[register|signup|sign_up]?next|return_to|redirect_to
		[login|Login|SignIn|Register]?ReturnUrl|returnUrl
		?title&[returnto]                                                            # MediaWiki
		doku.php/**?[do=login|logout|register|resendpwd|profile]                     # DokuWiki
		?[do=login|logout|register|resendpwd|profile]&sectok
		{page}?[action=login|logout|newaccount|recoverpass]                          # MoinMoin
		[login.action|logout.action|signup.action|forgotuserpassword.action]         # Confluence
		ucp.php?[mode=login|logout|register|sendpassword|resend_act|delete_cookies]  # phpBB
		login.php?[do=login|logout|lostpw]                                           # vBulletin
		member.php?[action=login|logout|register|lostpw]                             # MyBB
		[wp-login.php]                                                               # WordPress
		/user/[login|logout|register|password|sign_up|forgot_password]               # Drupal, Gitea
		?[q=user/login|user/logout|user/register|user/password]
		?option=com_users|com_user&[view=login|registration|register|reset|remind]   # Joomla
		component/users/**?[view=login|registration|reset|remind]
		/account/[login|logout|register|lost_password]                               # Shopify, Redmine
		[customer_authentication]/login|redirect
		customer/account/[login|logout|create|forgotpassword]/**                     # Magento
		?[controller=authentication]                                                 # PrestaShop
		?[route=account/login|account/logout|account/register|account/forgotten]     # OpenCart
		/users/[sign_in|sign_out|sign_up]                                            # GitLab
	`},
	{"edit_form", "a form that edits a page", `
		index.php?title&[action=edit|submit|formedit|delete|protect|purge|watch|rollback] # MediaWiki
		{page}?[action=edit]                                                         # and MoinMoin, Trac
		wiki|index.php/*/**?[action=edit|formedit|delete|purge|watch|_edit|_new]     # and Gitea
		?[veaction=edit|editsource]
		?[action=edit]&redlink
		doku.php/**?[do=edit|draft|revert|subscribe]                                 # DokuWiki
		{page}?[do=edit]
		pages/[editpage.action|createpage.action|copypage.action|resumedraft.action] # Confluence
		projects/*/wiki/*/[edit|rename]                                              # Redmine
		issues/{n}/[edit|copy]
		projects/*/issues/[new]
		posting.php?[mode=edit|delete]                                               # phpBB
		[editpost.php]?p|pid|postid                                                  # vBulletin, MyBB
		posts/{n}/[edit|delete|report|bookmark|react]                                # XenForo
		wp-admin/[post.php|post-new.php|comment.php]                                 # WordPress
		node|comment/{n}/[edit|delete]                                               # Drupal
		?[task=article.edit|article.add]                                             # Joomla
		*/*/[_edit|_new|_delete|_upload]/*/**                                        # Gitea
		-/[edit|new|ide]/*/**                                                        # GitLab
		-/issues|merge_requests|forks/[new]
		-/wikis/*/**/[edit]
		//github.com/*/*/[edit|new|delete]/*/**                                      # GitHub
		//github.com/*/*/issues|discussions/[new]/**
		//github.com/*/*/wiki/**/[_edit|_new]
	`},
	{"diff", "a comparison of two revisions", `
		?[diff]&oldid                                                                # MediaWiki
		index.php?[diff={n}|cur|prev|next]&title|curid
		doku.php/**?[do=diff]                                                        # DokuWiki
		start|{ns:page}?[do=diff]
		?[do=diff]&rev|rev2*
		{WikiName}?[action=diff]                                                     # MoinMoin
		?[action=diff]&rev|rev1|rev2
		wiki/*/**?[action=diff]                                                      # Trac
		[changeset]/{n}|{hash}/**
		[changeset]?old|new|old_path
		pages/[diffpages.action|diffpagesbyversion.action]                           # Confluence
		projects/*/wiki/*/**/[diff]                                                  # Redmine
		projects/*/repository/**/[diff]/**
		journals/{n}/[diff]
		[commit|diff|patch|rawdiff]/**?id|id2={hash}                                 # cgit
		[commit|diff]/**?h
		*.git/[commit|diff|patch|rawdiff]/**
		?p&[a=commit|commitdiff|commitdiff_plain|blobdiff|blobdiff_plain|patch|patches] # gitweb
		*.git/[commitdiff|blobdiff]/**
		*/*/[commit|commits]/{hash}                                                  # Gitea, GitHub
		*/*/[compare]/{range}
		pull|pulls|merge_requests/{n}/[files|diffs]
		-/[commit|compare]/{hash}|{range}                                            # GitLab
		-/[compare]?from&to
		//github.com/*/*/[commit|compare]/**
	`},
	{"page_history", "a list of a page's revisions", `
		index.php?title|curid&[action=history|info|credits]                          # MediaWiki
		wiki|index.php/*/**?[action=history|info|_revision]                          # and Trac, Gitea
		{WikiName}?[action=info]                                                     # MoinMoin
		doku.php/**?[do=revisions|recent]                                            # DokuWiki
		{page}?[do=revisions]
		start|{ns:page}?[do=recent]
		pages/[viewpreviousversions.action|viewinfo.action]                          # Confluence
		wiki/spaces/*/[history]/{n}/**
		[log]/**?rev|ofs|showmsg|h|qt                                                # Trac, cgit
		[log|blame|refs|stats]/**?id={hash}
		[blame|stats|atom]/**?h
		browser/**?[annotate=blame]
		*.git/[log|shortlog|blame|history|stats|atom]/**
		projects/*/wiki/*/[history]                                                  # Redmine
		projects/*/wiki/*/{n}/[annotate]
		projects/*/repository/**/[revisions|changes|annotate]/**
		[posthistory.php]                                                            # vBulletin
		posts/{n}/[history|revisions]/**                                             # XenForo, Discourse
		node/{n}/[revisions]                                                         # Drupal
		?p=*.git&[a=log|shortlog|history|blame|blame_incremental]                    # gitweb
		*/*/[commits|blame]/branch|tag|commit/*/**                                   # Gitea
		-/[commits|blame|network]/*/**                                               # GitLab
		-/wikis/*/**/[history]
		//github.com/*/*/[commits|blame]/**                                          # GitHub
		//github.com/*/*/wiki/**/[_history]
	`},
	{"old_revision", "a page as it was at one revision", `
		?title&[oldid={n}]                                                           # MediaWiki
		wiki|w|index.php/**?[oldid={n}]
		doku.php/**?[rev={n}]                                                        # DokuWiki
		{page}?[rev={time}]
		?[action=recall]&rev                                                         # MoinMoin
		viewpage.action?[pageVersion]                                                # Confluence
		wiki/*/**?[version={n}]                                                      # Trac, Redmine
		browser/**?[rev={n}|{hash}]
		projects/*/[wiki]/*/{n}
		node/{n}/[revisions]/*/**                                                    # Drupal
		tree|plain/**?[id={hash}]                                                    # cgit
		*.git/**?[id={hash}]
		?p&a=tree|blob|blob_plain&[hb={hash}]                                        # gitweb
		*/*/src|raw/[commit]/{hash}/**                                               # Gitea
		*/*/[blob|tree|raw]/{hash}/**                                                # GitLab, GitHub
		-/wikis/**?[version_id]
	`},
	{"print_view", "a copy of a page for printing or export", `
		?[printable=yes]                                                             # MediaWiki
		index.php?title&[action=raw|render]
		{WikiName}?[action=print|raw]                                                # MoinMoin
		?[do=export_raw|export_xhtml|export_xhtmlbody|export_pdf|export_odt]         # DokuWiki
		[pdfpageexport.action|viewpagesrc.action|viewpagestorage.action]             # Confluence
		[exportword]?pageId
		wiki/*/**?[format=txt]                                                       # Trac
		viewtopic.php?[view=print]                                                   # phpBB
		[printthread.php]                                                            # vBulletin, MyBB
		t/*/{n}/[print]                                                              # Discourse
		?[action=printpage]&topic                                                    # SMF
		{n}/{n}/*/[print]                                                            # WordPress
		book/[export]/html/{n}                                                       # Drupal
		node/{n}/[print|printable]/**
		[printpdf|printmail]/{n}
		?[print=1|true|yes]                                                          # Joomla, TYPO3 and others
	`},
	{"reply_form", "a form for a reply or a new topic", `
		?[replyToComment]                                                            # Confluence
		ticket/{n}?[replyto]                                                         # Trac
		issues/{n}/[quoted]                                                          # Redmine
		posting.php?[mode=reply|quote|post]                                          # phpBB
		[newreply.php|newthread.php|sendthread.php]                                  # vBulletin, MyBB
		threads/{title.n}/[reply|add-reply]                                          # XenForo
		forums/*/[post-thread|create-thread]
		?threads/*&[quote={n}]
		/[new-topic|new-message]?title|body|category|category_id|username            # Discourse
		?[action=post|reporttm|emailuser|notify]&topic|board                         # SMF
		?[replytocom]                                                                # WordPress
		comment/[reply]/{n}/**                                                       # Drupal
		comment/[reply]/node/{n}/**
	`},
	{"add_to_cart", "a link that changes a cart, a wish list or a comparison", `
		?[add-to-cart|add_to_cart|add_to_wishlist|add-to-wishlist]                   # WooCommerce
		?[remove_item|undo_item]&_wpnonce
		?[action=yith-woocompare-add-product]
		[cart]/add|add.js|change|clear|update?id|id[]|items*|line|quantity|variant   # Shopify
		/cart/[add|clear]
		checkout/cart/[add|delete]/**                                                # Magento
		wishlist/index/[add]/**
		catalog/product_compare/[add|remove]/**
		cart.php?[action=add]&product_id                                             # BigCommerce
		?[add|delete]&id_product                                                     # PrestaShop
		?[route=checkout/cart/add|checkout/cart.add|account/wishlist/add|account/wishlist.add] # OpenCart
		?[route=product/compare/add|product/compare.add]
	`},
	{"special_page", "a wiki's tool, such as a list of the links to a page", `
		index.php?title&[redirect=no]                                                # MediaWiki
		doku.php/**?[do=backlink|media|admin]                                        # DokuWiki
		?[do=backlink]
		?[do=media]&ns|image
		lib/exe/[detail.php]?media
		?[action=LikePages|LocalSiteMap|SpellCheck|RenamePage|DeletePage|fullsearch] # MoinMoin
	`},
}
