<?xml version="1.0" encoding="UTF-8"?>
<!-- Writes IDOL XML. Fields take the namelist's categories, so that they meet the names in text. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/inspections">
    <DOCUMENTS>
      <xsl:for-each select="inspection">
        <DOCUMENT>
          <DREREFERENCE><xsl:value-of select="@number"/></DREREFERENCE>
          <DRETITLE><xsl:value-of select="concat('Inspection of a ', item/@kind)"/></DRETITLE>
          <DREDATE><xsl:value-of select="@day"/></DREDATE>
          <PLACE><xsl:value-of select="site"/></PLACE>
          <COMPANY><xsl:value-of select="item/@make"/></COMPANY>
          <ITEM><xsl:value-of select="item/@kind"/></ITEM>
          <VERDICT><xsl:value-of select="verdict"/></VERDICT>
          <DRECONTENT><xsl:value-of select="remarks"/></DRECONTENT>
        </DOCUMENT>
      </xsl:for-each>
    </DOCUMENTS>
  </xsl:template>
</xsl:stylesheet>
