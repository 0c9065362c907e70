"""The report's style sheet."""

STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2330; background: #fff;
       max-width: 60rem; margin: 2.5rem auto; padding: 0 1.2rem; overflow-wrap: break-word }
h1 { margin: 0; font-size: 1.8rem; line-height: 1.25 }
h2 { margin: 2.6rem 0 .6rem; font-size: 1.35rem } h2, h3 { break-after: avoid }
h3 { margin: .8rem 0 0; font-size: 1rem }
p { margin: .5rem 0 } ul { margin: .5rem 0; padding-left: 1.2rem }
.quiet, dt { color: #5b6472 }
.summary { margin: 1.4rem 0; padding: .7rem 1.2rem; background: #f4f6f9; border-radius: .5rem }
.warning { padding: .5rem 1rem; border-left: .3rem solid #d55e00; background: #fdf3ec }
.equation span { display: inline-block }
dl { display: flex; flex-wrap: wrap; gap: .4rem 2.4rem; margin: .8rem 0 .3rem }
dt { font-size: .85rem } dd { margin: 0; font-size: 1.4rem; font-weight: 600; white-space: nowrap }
.table { overflow: auto; margin: 1.4rem 0 } .long { max-height: 40rem; overflow: auto }
.table h3 { margin: 0 0 .3rem } .table p { margin: .3rem 0; font-size: .85rem; color: #5b6472 }
table { border-collapse: collapse; font-size: .95rem; font-variant-numeric: tabular-nums;
        border-block: 1.5px solid #1c2330 }
th, td { padding: .15rem .7rem; text-align: right; white-space: nowrap }
th { background: #fff; position: sticky; top: 0; font-weight: 600 }
thead, .ruled { border: 0 solid #1c2330 } thead { border-bottom-width: 1px }
.ruled { border-top-width: 1px } tbody tr:hover { background: #f4f6f9 }
.name { text-align: left; white-space: normal; max-width: 24rem }
.name:first-child { padding-left: 0 }
.wide table { font-size: .85rem } .wide :is(th, td) + * { padding-inline: .45rem }
.summary ul { color: #434c5a; font-size: .9rem } li { margin: .2rem 0 }
svg { display: block; max-width: 100%; height: auto }
.plots { display: grid; gap: 0 1rem;
         grid-template-columns: repeat(auto-fill, minmax(min(26rem, 100%), 1fr)) }
figure { margin: 0; break-inside: avoid } tr { break-inside: avoid }
@media print { body { margin: 0; font-size: 10pt }
               .table, .long { overflow: visible; max-height: none }
               table { font-size: 8pt } th { position: static }
               .plots { grid-template-columns: 1fr 1fr } }
"""
