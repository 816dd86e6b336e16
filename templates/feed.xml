<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ settings.title }}</title>
<id>{{ settings.address }}</id>
<link href="{{ settings.address }}"/>
<link rel="self" href="{{ settings.address }}feed.xml"/>
<author><name>{{ settings.title }}</name></author>
<updated>{{ entries[0].updated }}</updated>
{% for entry in entries %}
<entry>
<title>{{ entry.title }}</title>
<id>{{ settings.address }}{{ entry.path }}</id>
<link href="{{ settings.address }}{{ entry.path }}"/>
<updated>{{ entry.updated }}</updated>
<summary>{{ entry.summary }}</summary>
</entry>
{% endfor %}
</feed>
