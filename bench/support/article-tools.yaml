kind: site_tool
name: article_from_json_ld
description: An article's title, date and author, from its schema.org block.
structured: true
fetch: { url: "{{ env_var('PAGES') }}/{{ page }}" }
source: { type: json_ld, type_selector: [NewsArticle, Article, BlogPosting, ReportageNewsArticle, WebPage] }
extract:
  title: { pointer: [/headline, /name], transform: strip_html }
  date: { pointer: [/datePublished, /dateCreated], transform: date }
  author: { pointer: [/author/name, /author/0/name, /author/0, /author], transform: trim }
---
kind: site_tool
name: article_from_html
description: An article's title, date and author, from its markup.
structured: true
fetch: { url: "{{ env_var('PAGES') }}/{{ page }}" }
source:
  type: html
  fields:
    title: title
    date:
      {
        selector: "meta[property='article:published_time'], meta[itemprop=datePublished]",
        attr: content,
        transform: date,
      }
    author: { selector: "meta[name=author], meta[property='article:author']", attr: content }
extract: { title: /items/0/title, date: /items/0/date, author: /items/0/author }
