"""Words that say little about which task a prompt is.

The lists are strings, split on use: a hook then pays for one `split`, not for a thousand constants.
"""

# Grammar and politeness. These are dropped.
FILLER = """
a about above actually after again ago ahead all almost already also although always am an and
another any anymore anyone anything anyway appreciate are aren around as at basically be because
been before being below between bit both btw but by can cannot cheers could couldn did didn do does
doesn doing don done during each eg either else even ever every everything few for from further go
going gonna got great guess had has hasn have haven having he hello her here hey hi him his hmm how
however ie if in instead into is isn it its itself just kind kindly know let lets like ll look
looking looks lot many may maybe me might mind more morning most much must my need needed needs no
nor not noticed now of off oh ok okay on once one only onto or other others otherwise our ours out
over own perhaps please pls pretty probably quick quickly quite rather re really redacted same see
seem seems she should shouldn since so some somehow someone something sometimes somewhere sorry
still such sure take than thank thanks that the their them then there these they thing things think
this those though through thus to today too under unless until up upon us ve very via want wanted
wants was wasn way we well were what whatever when whenever where whether which while who whose why
will with within without won wondering would wouldn yes yesterday yet you your
al como con cuando del el en es esta este favor la las lo los para pero por que se su un una
au aux avec ce cette dans de des du est et il le les ne pas plait pour quand qui sur une vous
auf aus bei bitte das dem den der die ein eine einen fur im ist mit nicht und von wenn wird zu
da em na nao quando um uma che della di gli per
без бы во да для до если же за из или как когда ли мне на не но от по пожалуиста при то что это
"""

# What any programmer asks of any project. These count, but for less. Words in other scripts
# stand as the terms that they become.
COMMON = """
able add adjust allow apply argument attempt available avoid back bad base behavior behaviour best
better break broken bug call case cause change check class clean cleanup clear code codebase come
comment commit complete consistent contain correct correctly crash create current currently default
define delete detail different directly drop due early easy edit empty enable end ensure error
example exist expect explain explicit extra fail failure false feat feature figure file find first
fix fixed follow found full function get give good handle happen help implement implementation
improve improvement include incorrect info information introduce invalid investigate issue keep last
later latest leave less line list little logic long longer make mean mention merge message method
minor miss mistake modify move multiple name necessary never new next note number old order part
pass place point possible prevent previous previously problem project proper properly provide pull
put raise read reason refactor regression relate remove rename replace repo repository result return
review right run say second set show simple simplify single small specific start stop suggest
support tell three time true try turn tweak two unnecessary unused update usage use used user using
valid value variable version work write wrong
address branch ci context discussion execute feedback pending plan pr prs reply summary task todo
agrega ajoute arregla behebe corrige erreur erro fehler problema probleme
добав испра ошибк пробл сдела
修复 修改 修正 问题 問題 错误 錯誤 添加 增加 追加 代码 功能 文件 时候 没有 可以 需要 バグ エラ ラー
수정 문제 오류 추가
"""

# The 500 terms that 267 open-source projects use most widely, in that order, for `general_rank`.
RANKED = """
add fix fil use new chang version test set support remov error function upd build nam check typ mak
option default commit return valu str cod call get configur includ used bug releas handl using list
warn lin numb allow work non read data install cre document cas requir run config tim compil path
lib argument gener head pars doc implement long format defin match point variabl system output mod
avoid enabl bas packag sourc modul siz api librar fail director command user report pass messag
replac miss ignor flag src key provid writ object ac issu class first mov local clos makefil memor
open link fre process end log patch contain script start paramet empt result macro method old
availabl attribut null byt entr disabl cop current help exist input exampl text deprec print not man
stat init buff comment request info charact find level correct length pag int found field improv
target referenc encod import extra common caus renam problem ord dependenc part map possibl mark
follow specif cach block two tre convert specific content section multipl os window inform standard
load limit skip valid gcc declar drop try featur prefix id git last extension invalid tru spac serv
wrap gnu accept merg clean bet static singl shar access context full failur debug program sh
optional alloc main given integ address minor leak loop internal exit readm tag compatibilit tool
appl group show initializ simpl usag dir index form max arg tabl styl rais thread event root bump
separ overflow control platform arra bsd detect rel back typo keep detail environment previou etc
copyright symbol rul small different definition lat stor quot variou instanc binar zero overrid fals
ensur interfac python applic structur changelog rang introduc behavior stop prevent pattern correctl
count char break next filenam client ref win depend struct sign util plac larg crash stream nev
sequenc search unus transl oper dist global modif against expect built delet py dat statu clear hash
const switch top cleanup exception loc special additional spec item nod export mean priv port licens
complet split element statement present reduc custom mad url extend diff properl public param word
trail html bound right sav decod second token select utf displa duplic maintain resolv reset imag
description incorrect indic lock broken futur color initial syntax cor directl func low stack foo
lead optimiz escap previousl upgrad self signal pre simplif project propert whitespac compar useful
send rc original due improvement constant wrong currentl doubl runtim autoconf cc hook produc xorg
shell less var filt appropri insid org sort explicitl branch md saf assum restor linux copy host
wait cast known condition several fast verif forc short automaticall generic put builtin memb revert
gitignor left sys expression represent def automak callback attempt connection conversion perform
giv fallback socket http cflag compatibl final unix author pc undefin dev setup mac posix record
offset turn affect detection auto bit com prog cov pkg unsign component preserv lookup font keyword
pkgconfig prepar sub protocol explicit likewis
"""

# Chinese particles and pronouns, which would otherwise pair up with every word beside them.
UNSPACED_FILLER = "的了是在和与把被请帮吗呢吧我你这那個个們们一"
